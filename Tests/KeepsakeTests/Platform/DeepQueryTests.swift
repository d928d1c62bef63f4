#if os(Linux) || os(macOS)
  import Foundation
  import Keepsake
  import KeepsakeCoreData
  import KeepsakeTesting
  import Testing

  /// Running out of stack ends a process, so each test runs in one of its own.
  @Suite struct DeepQueryTests {
    private typealias Node = Lineage.Node
    private typealias Wrap =
      @Sendable (
        _ node: QueryPath<Node>, _ inner: (QueryPath<Node>) -> QueryCondition
      ) -> QueryCondition

    enum Language: CaseIterable, Codable { case typed, format, predicate }

    @Test(arguments: TestStore.all.map(\.description), Language.allCases)
    func theDeepestQueriesFitASmallStackAndDeeperOnesAreRefused(name: String, language: Language)
      async
    {
      await ChildProcess.wait {
        await #expect(processExitsWith: .success) {
          [name = name as String, language = language as Language] in
          await ChildProcess.run { try await DeepQueryTests.check(language, onStoreNamed: name) }
        }
      }
    }

    private static func check(_ language: Language, onStoreNamed name: String) async throws {
      let store = try #require(TestStore.all.first { $0.description == name })
      try await withTaskExecutorPreference(SmallStacks.shared) {
        try await Lineage.inEveryState(on: store) { graph in
          switch language {
          case .typed: try checkTypedQueries(graph)
          case .format: try checkFormatStrings(graph)
          case .predicate: try checkPredicates(graph)
          }
        }
      }
    }

    /// Returns the greatest depth at which a true query is answered, rather than refused as too deep.
    /// One level of a predicate can be several of the query that it becomes.
    private static func deepest(in graph: ObjectGraph, _ query: (Int) throws -> Query<Node>) throws
      -> Int
    {
      try (1...65).reversed().first { depth in
        do {
          let passes = try graph.firstNodePasses(query(depth))
          #expect(passes)
          return true
        } catch let error as QueryError where error.reason == .tooDeep {
        } catch let error as PredicateTranslationError where error.reason == .tooDeep {}
        return false
      } ?? 0
    }

    /// Each way to nest a true condition in another, and how often it may be repeated.
    private static let wraps: [(most: Int, wrap: Wrap)] = [
      (97, { node, inner in node.children.contains(where: inner) }),
      (48, { node, inner in node.children.count(where: inner) == 1 }),
      (48, { node, inner in !(!inner(node)) }),
      (48, { node, inner in node.n == 500 || (node.n >= 0 && inner(node)) }),
      (97, { node, inner in inner(node) == true }),
      (97, { node, inner in inner(node).isIn([true]) }),
    ]

    private static func checkTypedQueries(_ graph: ObjectGraph) throws {
      for (most, wrap) in wraps {
        func nested(_ node: QueryPath<Node>, _ depth: Int) -> QueryCondition {
          depth == 0 ? node.n >= 0 : wrap(node) { nested($0, depth - 1) }
        }
        // SQL takes the shallow ones, and older versions of its parser have little stack too.
        for depth in [4, 5, 6, 9, 10, 19, 20] {
          #expect(try graph.firstNodePasses(Node.filter { nested($0, depth) }))
        }
        #expect(try graph.first(Node.filter { nested($0, most) })?.n == 0)
        let error = #expect(throws: QueryError.self) {
          try graph.count(Node.filter { nested($0, most + 1) })
        }
        #expect(error?.reason == .tooDeep)
      }
      let path = Node.filter { (0..<99).reduce($0) { node, _ in node.parent }.n == 0 }
      #expect(try graph.fetch(path).map(\.n) == [99])
    }

    /// What goes before and after a format string to nest it, and how often that must be allowed.
    private static let formats:
      [(least: Int, open: String, core: String, close: String, end: String)] = [
        (64, "(", "n == 0", ")", ""),
        (64, "n >= 0 AND (", "n == 0", ")", ""),
        (49, "n == 500 OR n >= 0 AND (", "n == 0", ")", ""),
        (64, "NOT ", "n == 0", "", ""),
        (64, "ANY isOn == (", "n == 0", ")", ""),
        (49, "(", "n == 0", ") IN {YES}", ""),
        (64, "abs(", "n", ")", " == 0"),
        (64, "- ", "n", "", " == 0"),
        (64, "", "n", " * 1", " == 0"),
        (63, "(", "n", " + 0)", " == 0"),
        (64, "~", "n", "", " <= 0"),
        (31, "1 / (", "n + 1", ")", " == 1"),
        (64, "modulus:by:(", "n", ", 2)", " == 0"),
        (47, "", "children", ".children", ".@max.n > 0"),
        (32, "count({", "1", "})", " == 1"),
        (47, "", "ANY children", ".children", " != nil"),
        (19, "", "ALL children", ".children", ".@count >= 0"),
        (32, "SUBQUERY($x.children, $x, ", "$x.n > 0", ").@count == 1", ""),
      ]

    private static func checkFormatStrings(_ graph: ObjectGraph) throws {
      for (least, open, core, close, end) in formats {
        func filter(_ depth: Int) throws -> QueryFilter<Node> {
          var text = String(repeating: open, count: depth) + core
          text += String(repeating: close, count: depth) + end
          // The outerleast subquery starts from the object itself.
          if text.hasPrefix("SUBQUERY") { text.replace("$x.", with: "", maxReplacements: 1) }
          return try QueryFilter(format: text)
        }
        let depth = try deepest(in: graph) { try Node.filter(filter($0)) }
        #expect((least...64).contains(depth), "\(open)\(core)\(close): \(depth)")
      }
      // A format string is one level of the query around it.
      let deep = String(repeating: "NOT ", count: 64) + "n == 0"
      let both = try (0..<96).reduce(QueryFilter<Node>(format: deep)) { inner, _ in !inner }
      #expect(try graph.firstNodePasses(Node.filter(both)))
      // Each operator is a level above all that is on its left.
      let sums = (0..<60).reduce("n") { inner, count in
        "(\(inner)\(String(repeating: " + 0", count: count)))"
      }
      let error = #expect(throws: PredicateTranslationError.self) {
        try Node.filter(format: sums + " == 0")
      }
      #expect(error?.reason == .tooDeep)
    }

    private typealias Check = any StandardPredicateExpression<Bool>

    private static func checkPredicates(_ graph: ObjectGraph) throws {
      typealias Expressions = PredicateExpressions
      func negating(_ inner: some StandardPredicateExpression<Bool>) -> Check {
        Expressions.Negation(Expressions.Negation(inner))
      }
      func comparing(_ inner: some StandardPredicateExpression<Bool>) -> Check {
        Expressions.Equal(lhs: inner, rhs: Expressions.Value(true))
      }
      func choosing(_ inner: some StandardPredicateExpression<Bool>) -> Check {
        Expressions.Conditional(
          test: Expressions.Value(true), trueBranch: inner, falseBranch: Expressions.Value(false))
      }
      func quantifying(_ inner: some StandardPredicateExpression<Bool>) -> Check {
        Expressions.build_contains(Expressions.Value([1])) { _ in inner }
      }
      let wraps: [(least: Int, wrap: (Check) -> Check)] = [
        (24, { negating($0) }), (48, { comparing($0) }), (62, { choosing($0) }),
        (48, { quantifying($0) }),
      ]
      for (least, wrap) in wraps {
        func predicate(_ depth: Int) -> Predicate<Node> {
          Predicate { node in
            let isOn = Expressions.KeyPath(root: node, keyPath: \Node.isOn)
            return (0..<depth).reduce(isOn as Check) { inner, _ in wrap(inner) }
          }
        }
        let depth = try deepest(in: graph) { try Node.filter(predicate($0)) }
        #expect((least...62).contains(depth), "\(depth)")
      }
      typealias Number = any StandardPredicateExpression<Int>
      func doubling(_ inner: some StandardPredicateExpression<Int>) -> Number {
        Expressions.Arithmetic(lhs: inner, rhs: Expressions.Value(2), op: .multiply)
      }
      func isZero(_ inner: some StandardPredicateExpression<Int>) -> Check {
        Expressions.Equal(lhs: inner, rhs: Expressions.Value(0))
      }
      let depth = try deepest(in: graph) { depth in
        try Node.filter(
          Predicate<Node> { node in
            var product: Number = Expressions.KeyPath(root: node, keyPath: \Node.n)
            for _ in 0..<depth { product = doubling(product) }
            return isZero(product)
          })
      }
      #expect(depth == 61)
    }
  }
#endif
