import Keepsake

extension ShopSample {
  var schema: String {
    """
    CREATE TABLE Customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL, email TEXT NOT NULL UNIQUE,
      country TEXT NOT NULL);
    CREATE TABLE Product (id INTEGER PRIMARY KEY, name TEXT NOT NULL, category TEXT NOT NULL,
      price INTEGER NOT NULL, stock INTEGER NOT NULL);
    CREATE TABLE "Order" (id INTEGER PRIMARY KEY, number INTEGER NOT NULL UNIQUE,
      placed REAL NOT NULL, status TEXT NOT NULL, shipped REAL, discount INTEGER, customer INTEGER);
    CREATE INDEX Order_placed ON "Order" (placed);
    CREATE INDEX Order_status ON "Order" (status);
    CREATE INDEX Order_customer ON "Order" (customer);
    CREATE TABLE OrderLine (id INTEGER PRIMARY KEY, quantity INTEGER NOT NULL,
      price INTEGER NOT NULL, orderID INTEGER, product INTEGER);
    CREATE INDEX OrderLine_order ON OrderLine (orderID);
    CREATE INDEX OrderLine_product ON OrderLine (product);
    """
  }
}

extension Customer: Record {
  init(_ row: SQLRow) { self.init(name: row.text(1), email: row.text(2), country: row.text(3)) }

  var columns: [any SQLArgument] { [name, email, country] }
}

extension Product: Record {
  init(_ row: SQLRow) {
    self.init(name: row.text(1), category: row.text(2), price: row.cents(3), stock: row.int(4))
  }

  var columns: [any SQLArgument] { [name, category, price, stock] }
}

extension Order: Record {
  init(_ row: SQLRow) throws {
    try self.init(
      number: row.int(1), placed: row.date(2), status: row.choice(row.text(3)),
      shipped: row.optional(4, row.date), discount: row.optional(5, row.cents), customer: row.id(6))
  }

  var columns: [any SQLArgument] { [number, placed, status.rawValue, shipped, discount, customer] }
}

extension OrderLine: Record {
  init(_ row: SQLRow) {
    self.init(quantity: row.int(1), price: row.cents(2), order: row.id(3), product: row.id(4))
  }

  var columns: [any SQLArgument] { [quantity, price, order, product] }
}
