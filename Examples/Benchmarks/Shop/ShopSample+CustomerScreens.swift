import Foundation
import Keepsake

extension ShopSample {
  /// The screens of those who look after customers.
  var customerScreens: [ReadJob] {
    [
      ReadJob("Search customers by name or address") {
        try await $0.fetch(
          Customer.filter {
            $0.name.contains("mart", options: .caseInsensitive)
              || $0.email.contains("mart", options: .caseInsensitive)
          }.sorted(by: \.name).limit(50))
      } sql: {
        try $0.snapshots(
          of: Customer.self,
          "SELECT * FROM Customer WHERE name LIKE ?1 OR email LIKE ?1 ORDER BY name, id LIMIT 50",
          "%mart%")
      },
      ReadJob("A customer's orders, with item counts and totals") {
        try await $0.fetch(
          Order.filter { $0.customer == customers[10] }.sorted(by: \.placed, .descending)
            .annotated { ($0.lines.sum(of: \.quantity), $0.total) })
      } sql: {
        try $0.rows(
          """
          SELECT o.*, sum(l.quantity), sum(l.quantity * l.price)
          FROM "Order" o LEFT JOIN OrderLine l ON l.orderID = o.id WHERE o.customer = ?
          GROUP BY o.id ORDER BY o.placed DESC, o.id DESC
          """, customers[10]
        ) { (try $0.snapshot(of: Order.self), $0.int(7), $0.cents(8)) }
      },
      ReadJob("The 20 customers who have spent most") {
        try await $0.fetch(
          Customer.all.sorted(by: { $0.spending }, .descending).limit(20).annotated { $0.spending })
      } sql: {
        try $0.rows(
          """
          SELECT *, (
            SELECT coalesce(sum(l.quantity * l.price), 0)
            FROM "Order" o JOIN OrderLine l ON l.orderID = o.id
            WHERE o.customer = c.id AND o.status != 'cancelled') AS spending
          FROM Customer c ORDER BY spending DESC, id DESC LIMIT 20
          """
        ) { (try $0.snapshot(of: Customer.self), $0.cents(4)) }
      },
      ReadJob("Customers who have not ordered for half a year") {
        try await $0.fetch(
          Customer.filter { $0.orders.maximum(of: \.placed) < date(daysAgo: 180) }
            .sorted(by: \.name))
      } sql: {
        try $0.snapshots(
          of: Customer.self,
          """
          SELECT * FROM Customer c
          WHERE (SELECT max(placed) FROM "Order" WHERE customer = c.id) < ? ORDER BY name, id
          """, date(daysAgo: 180))
      },
    ]
  }
}

extension QueryPath<Customer> {
  fileprivate var spending: QueryValue<Decimal> {
    self.orders.filter { $0.status != .cancelled }.sum(of: \.total)
  }
}
