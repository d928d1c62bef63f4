import Foundation
import Keepsake

/// A model with every kind of relationship, and values that are costly to compare.
struct Shelf: Entity {
  var name = ""
  var books = ToMany<Book>()
  var favourites = ToMany<Book>()

  static var rules: [Rule<Self>] {
    [
      .relationship(\.books, inverse: \.shelf, onDelete: .cascade),
      .relationship(\.favourites, ordered: true),
    ]
  }
}

struct Book: Entity {
  var key = UUID()
  var serial = 0
  var title = ""
  var price: Decimal = 0
  var topics: [String] = []
  var cover: Data?
  var shelf: ObjectID<Shelf>?

  static var rules: [Rule<Self>] { [.unique(\.key), .index(\.serial)] }
}

extension Book {
  /// A book with a key of its own and about 200 bytes of text, little of it ASCII.
  init(number: Int) {
    self.init(
      key: Self.key(number), serial: number,
      title: "Книга \(number * 7_919 % 1_000_003) "
        + String(repeating: "café 書籍 Ελλάδα ", count: 7),
      price: Decimal(sign: .plus, exponent: -2, significand: Decimal(number % 10_000)),
      topics: ["topic \(number % 7)"])
  }

  static func key(_ number: Int) -> UUID {
    let scrambled = UInt64(number) &* 0x9E37_79B9_7F4A_7C15
    func byte(_ place: Int) -> UInt8 { UInt8(truncatingIfNeeded: scrambled >> (8 * place)) }
    return UUID(
      uuid: (
        byte(7), byte(6), byte(5), byte(4), byte(3), byte(2), byte(1), byte(0), 0, 0, 0, 0, 0, 0, 0,
        0
      ))
  }
}

/// Forty attributes.
struct Form: Entity {
  var text0 = "text 0"
  var number0 = 0
  var real0 = 0.5
  var date0: Date? = .distantPast
  var text1 = "text 1"
  var number1 = 1
  var real1 = 1.5
  var date1: Date? = .distantPast
  var text2 = "text 2"
  var number2 = 2
  var real2 = 2.5
  var date2: Date? = .distantPast
  var text3 = "text 3"
  var number3 = 3
  var real3 = 3.5
  var date3: Date? = .distantPast
  var text4 = "text 4"
  var number4 = 4
  var real4 = 4.5
  var date4: Date? = .distantPast
  var text5 = "text 5"
  var number5 = 5
  var real5 = 5.5
  var date5: Date? = .distantPast
  var text6 = "text 6"
  var number6 = 6
  var real6 = 6.5
  var date6: Date? = .distantPast
  var text7 = "text 7"
  var number7 = 7
  var real7 = 7.5
  var date7: Date? = .distantPast
  var text8 = "text 8"
  var number8 = 8
  var real8 = 8.5
  var date8: Date? = .distantPast
  var text9 = "text 9"
  var number9 = 9
  var real9 = 9.5
  var date9: Date? = .distantPast
}

extension ObjectGraph {
  /// Inserts books, twenty to a shelf.
  func insertBooks(_ numbers: Range<Int>) {
    var shelf: ObjectID<Shelf>?
    for number in numbers {
      if number.isMultiple(of: 20) { shelf = insert(Shelf(name: "shelf \(number)")).objectID }
      var book = Book(number: number)
      book.shelf = shelf
      insert(book)
    }
  }
}
