import Foundation
import Keepsake

struct Customer: Entity {
  var name = ""
  var email = ""
  var country = ""
  var orders = ToMany<Order>()

  static var rules: [Rule<Self>] {
    [.unique(\.email), .relationship(\.orders, inverse: \.customer, onDelete: .cascade)]
  }
}

struct Product: Entity {
  var name = ""
  var category = ""
  var price: Decimal = 0
  var stock = 0
  var lines = ToMany<OrderLine>()

  static var rules: [Rule<Self>] { [.relationship(\.lines, inverse: \.product, onDelete: .deny)] }
}

struct Order: Entity {
  enum Status: String, Codable {
    case pending, paid, shipped, cancelled
  }

  var number = 0
  var placed = Date(timeIntervalSinceReferenceDate: 0)
  var status = Status.pending
  var shipped: Date?
  var discount: Decimal?
  var customer: ObjectID<Customer>?
  var lines = ToMany<OrderLine>()

  static var rules: [Rule<Self>] {
    [
      .unique(\.number), .index(\.placed), .index(\.status),
      .relationship(\.lines, inverse: \.order, onDelete: .cascade),
    ]
  }
}

struct OrderLine: Entity {
  var quantity = 1
  /// The price of one, when the order was placed.
  var price: Decimal = 0
  var order: ObjectID<Order>?
  var product: ObjectID<Product>?
}

extension QueryPath<OrderLine> {
  var amount: QueryValue<Decimal> { self.quantity.converted(to: Decimal.self) * self.price }
}

extension QueryPath<Order> {
  /// What the order comes to before its discount.
  var total: QueryValue<Decimal> { self.lines.sum(of: \.amount) }
}
