import Foundation
import Keepsake

/// Three years of a shop's trade. At full size it has 5,000 customers, 1,000 products, 50,000 orders
/// and 200,000 order lines.
///
/// Customers and products with low numbers have the most orders.
struct ShopSample: SampleApp {
  static let fullSize = 200_000

  private static let days = 3 * 365
  private static let firstNames = [
    "Ana", "Björn", "Chen", "Dara", "Émile", "Fatima", "Marta", "Noor",
  ]
  private static let lastNames = [
    "García", "Ito", "Kowalski", "Martin", "Müller", "Okafor", "Smith",
  ]
  private static let countries = ["BR", "CA", "DE", "ES", "FR", "GB", "JP", "NG", "PL", "US"]
  private static let categories = [
    "Books", "Garden", "Kitchen", "Music", "Sports", "Tools", "Toys",
  ]

  let customers: IDRange<Customer>
  let products: IDRange<Product>
  let orders: IDRange<Order>
  let lines: IDRange<OrderLine>

  /// - Parameter size: The number of order lines.
  init(size: Int) {
    customers = IDRange(count: size / 40)
    products = IDRange(count: size / 200, after: customers)
    orders = IDRange(count: size / 4, after: products)
    lines = IDRange(count: size, after: orders)
  }

  /// The suite `shop`.
  var workloads: [Workload] {
    let stores = AppStores(self)
    return (orderScreens + customerScreens + reports).flatMap { $0.workloads(on: stores) }
  }

  var model: ObjectModel {
    get throws { try ObjectModel(Customer.self, Product.self, Order.self, OrderLine.self) }
  }

  func makeContents() -> [any Batch] {
    [
      NewObjects(customers, customer), NewObjects(products, product), NewObjects(orders, order),
      NewObjects(lines, line),
    ]
  }

  /// Three edited lines, one new one, one edited order and one edited customer.
  var unsavedChanges: [any Batch] {
    func editing(_ number: Int, _ edit: (inout OrderLine) -> Void) -> any Batch {
      Change(editing: lines[number], line(number), edit)
    }
    let latest = orders.count - 1
    return [
      editing(lines.count - 1) { $0.quantity += 2 },
      editing(lines.count - 20) { $0.product = products[1] },
      editing(lines.count / 2) { $0.price += 1 },
      Change(
        inserting: OrderLine(
          quantity: 3, price: product(0).price, order: orders[latest], product: products[0])),
      Change(editing: orders[latest - 1], order(latest - 1)) {
        $0.status = .shipped
        $0.shipped = date(daysAgo: 0)
      },
      Change(editing: customers[0], customer(0)) { $0.name = "Marta Andersen" },
    ]
  }

  /// A moment before the end of the sample.
  func date(daysAgo: Int) -> Date {
    Date(timeIntervalSinceReferenceDate: Double(700_000_000 + (Self.days - daysAgo) * 86_400))
  }

  private func customer(_ number: Int) -> Customer {
    var random = SeededGenerator(for: "customer", number)
    return Customer(
      name: "\(random.element(of: Self.firstNames)) \(random.element(of: Self.lastNames))",
      email: "customer\(number)@mail.example", country: random.element(of: Self.countries))
  }

  private func product(_ number: Int) -> Product {
    var random = SeededGenerator(for: "product", number)
    let category = random.element(of: Self.categories)
    return Product(
      name: "\(category) item \(number)", category: category,
      price: Decimal(cents: random.number(in: 99...19_999)), stock: random.number(below: 40))
  }

  /// An order that is later than any with a lower number. Those of the last weeks may be open.
  private func order(_ number: Int) -> Order {
    var random = SeededGenerator(for: "order", number)
    let interval = max(Self.days * 86_400 / orders.count, 1)
    let placed =
      date(daysAgo: Self.days) + Double(number * interval + random.number(below: interval))
    let status: Order.Status =
      if random.chance(oneIn: 25) {
        .cancelled
      } else if placed > date(daysAgo: 21) {
        random.element(of: [.pending, .paid, .paid, .shipped])
      } else {
        .shipped
      }
    return Order(
      number: 10_000 + number, placed: placed, status: status,
      shipped: status == .shipped ? placed + Double(random.number(in: 3_600...400_000)) : nil,
      discount: random.chance(oneIn: 5) ? Decimal(cents: random.number(in: 100...2_000)) : nil,
      customer: customers[random.skewedNumber(below: customers.count)])
  }

  /// A line of an order that has from one to seven.
  private func line(_ number: Int) -> OrderLine {
    var random = SeededGenerator(for: "line", number)
    let staysInItsOrder = number.isMultiple(of: 4) || random.chance(oneIn: 2)
    let order = min(number / 4 + (staysInItsOrder ? 0 : 1), orders.count - 1)
    let product = random.skewedNumber(below: products.count)
    return OrderLine(
      quantity: 1 + random.skewedNumber(below: 6), price: self.product(product).price,
      order: orders[order], product: products[product])
  }
}
