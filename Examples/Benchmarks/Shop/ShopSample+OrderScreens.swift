import Foundation
import Keepsake

extension ShopSample {
  /// The screens of those who handle orders.
  var orderScreens: [ReadJob] {
    let latest = orders[orders.count - 1]
    let lastShown = orders[orders.count / 2]
    return [
      ReadJob("Open orders, oldest first") {
        try await $0.fetch(
          Order.filter { $0.status == .pending || $0.status == .paid }.sorted(by: \.placed))
      } sql: {
        try $0.snapshots(
          of: Order.self,
          #"SELECT * FROM "Order" WHERE status IN ('pending', 'paid') ORDER BY +placed, id"#)
      },
      ReadJob("Recent orders with their customers and totals") {
        try await $0.fetch(
          Order.all.sorted(by: \.placed, .descending).limit(50)
            .annotated { ($0.customer.name, $0.total) })
      } sql: {
        try $0.rows(
          """
          SELECT o.*, c.name, (SELECT sum(quantity * price) FROM OrderLine WHERE orderID = o.id)
          FROM "Order" o LEFT JOIN Customer c ON c.id = o.customer
          ORDER BY o.placed DESC, o.id DESC LIMIT 50
          """
        ) { (try $0.snapshot(of: Order.self), $0.text(7), $0.cents(8)) }
      },
      ReadJob("One order's lines, with products and amounts") {
        try await $0.fetch(
          OrderLine.filter { $0.order == latest }.annotated { ($0.product.name, $0.amount) })
      } sql: {
        try $0.rows(
          """
          SELECT l.*, p.name, l.quantity * l.price
          FROM OrderLine l LEFT JOIN Product p ON p.id = l.product WHERE l.orderID = ? ORDER BY l.id
          """, latest
        ) { (try $0.snapshot(of: OrderLine.self), $0.text(5), $0.cents(6)) }
      },
      ReadJob("Last month's orders by ship date, unshipped last") {
        try await $0.fetch(
          Order.filter { $0.placed >= date(daysAgo: 30) && $0.status != .cancelled }
            .sorted(by: \.shipped, nils: .last))
      } sql: {
        try $0.snapshots(
          of: Order.self,
          """
          SELECT * FROM "Order" WHERE placed >= ? AND status != 'cancelled'
          ORDER BY shipped NULLS LAST, id
          """, date(daysAgo: 30))
      },
      ReadJob("Next page of the orders for a product") {
        try await $0.fetch(
          Order.filter { $0.lines.contains { $0.product == products[5] } }
            .sorted(by: \.placed, .descending).after(lastShown).limit(50))
      } sql: {
        try $0.snapshots(
          of: Order.self,
          """
          SELECT * FROM "Order"
          WHERE id IN (SELECT orderID FROM OrderLine WHERE product = ?1)
            AND (placed, id) < ((SELECT placed FROM "Order" WHERE id = ?2), ?2)
          ORDER BY placed DESC, id DESC LIMIT 50
          """, products[5], lastShown)
      },
      ReadJob("The quarter's large orders, after discounts") {
        try await $0.fetch(
          Order.filter { $0.placed >= date(daysAgo: 90) && $0.total - ($0.discount ?? 0) > 2_000 }
            .sorted(by: \.placed, .descending))
      } sql: {
        try $0.snapshots(
          of: Order.self,
          """
          SELECT * FROM "Order" o WHERE placed >= ?
            AND (SELECT sum(quantity * price) FROM OrderLine WHERE orderID = o.id)
              - coalesce(discount, 0) > ?
          ORDER BY placed DESC, id DESC
          """, date(daysAgo: 90), Decimal(2_000))
      },
      ReadJob("Products with too little stock for the paid orders") {
        try await $0.fetch(
          Product.filter {
            $0.stock < $0.lines.filter { $0.order.status == .paid }.sum(of: \.quantity)
          }.sorted(by: \.name))
      } sql: {
        try $0.snapshots(
          of: Product.self,
          """
          SELECT p.* FROM (
            SELECT product, sum(quantity) AS wanted FROM OrderLine
            WHERE orderID IN (SELECT id FROM "Order" WHERE status = 'paid') GROUP BY +product) d
          JOIN Product p ON p.id = d.product WHERE p.stock < d.wanted ORDER BY p.name, p.id
          """)
      },
    ]
  }
}
