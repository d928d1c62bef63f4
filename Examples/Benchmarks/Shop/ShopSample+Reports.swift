import Foundation
import Keepsake

extension ShopSample {
  /// The owner's figures.
  var reports: [ReadJob] {
    [
      ReadJob("Orders by status") {
        try await $0.fetch(Order.all.grouped(by: \.status).count)
      } sql: {
        let counts = try $0.rows(#"SELECT status, count(*) FROM "Order" GROUP BY status"#) {
          (try $0.choice($0.text(0), of: Order.Status.self), $0.int(1))
        }
        return Dictionary(uniqueKeysWithValues: counts)
      },
      ReadJob("Last month's lines, items and revenue") {
        try await $0.fetch(
          sales(inLast: 30).aggregates { ($0.count, $0.sum(of: \.quantity), $0.sum(of: \.amount)) })
      } sql: {
        try $0.rows(
          """
          SELECT count(*), sum(quantity), sum(quantity * price)
          FROM "Order" o CROSS JOIN OrderLine l ON l.orderID = o.id
          WHERE o.placed >= ? AND o.status != 'cancelled'
          """, date(daysAgo: 30)
        ) { ($0.int(0), $0.int(1), $0.cents(2)) }
      },
      ReadJob("The quarter's 10 best sellers") {
        try await $0.fetch(
          sales(inLast: 90).grouped(by: { $0.product.name })
            .sorted(by: { $0.sum(of: \.amount) }, .descending).limit(10)
            .select { ($0.sum(of: \.quantity), $0.sum(of: \.amount)) })
      } sql: {
        try $0.rows(
          """
          SELECT p.name, sum(l.quantity), sum(l.quantity * l.price) AS revenue
          FROM "Order" o CROSS JOIN OrderLine l ON l.orderID = o.id
          JOIN Product p ON p.id = l.product WHERE o.placed >= ? AND o.status != 'cancelled'
          GROUP BY p.name ORDER BY revenue DESC LIMIT 10
          """, date(daysAgo: 90)
        ) { ($0.text(0), $0.int(1), $0.cents(2)) }
      },
      ReadJob("Orders and revenue by month") {
        try await $0.fetch(
          Order.filter { $0.status != .cancelled }
            .grouped(by: { $0.placed.start(of: .month, in: .gregorianUTC) })
            .sortedByKey(.descending).select { ($0.count, $0.sum(of: \.total)) })
      } sql: {
        try $0.rows(
          """
          SELECT \(Baseline.startOfMonth("placed")) AS month, count(*),
            sum((SELECT sum(quantity * price) FROM OrderLine WHERE orderID = o.id))
          FROM "Order" o WHERE status != 'cancelled' GROUP BY month ORDER BY month DESC
          """
        ) { ($0.date(0), $0.int(1), $0.cents(2)) }
      },
      ReadJob("The year's revenue by country and category") {
        try await $0.fetch(
          sales(inLast: 365).grouped(by: { ($0.order.customer.country, $0.product.category) })
            .sortedByKey(.ascending).select { $0.sum(of: \.amount) })
      } sql: {
        try $0.rows(
          """
          SELECT c.country, p.category, sum(l.quantity * l.price)
          FROM "Order" o CROSS JOIN Customer c ON c.id = o.customer
          CROSS JOIN OrderLine l ON l.orderID = o.id JOIN Product p ON p.id = l.product
          WHERE o.placed >= ? AND o.status != 'cancelled' GROUP BY 1, 2 ORDER BY 1, 2
          """, date(daysAgo: 365)
        ) { ($0.text(0), $0.text(1), $0.cents(2)) }
      },
    ]
  }

  private func sales(inLast days: Int) -> Query<OrderLine> {
    OrderLine.filter { $0.order.placed >= date(daysAgo: days) && $0.order.status != .cancelled }
  }
}
