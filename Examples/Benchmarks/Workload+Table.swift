import Foundation

extension Workload.Result {
  /// The head of the Markdown table that ``tableRow`` belongs in.
  static let tableHead = """
    | Workload | Reference wall, ms | Keepsake wall, ms | Wall ratio \
    | Reference CPU, ms | Keepsake CPU, ms | CPU ratio | Judged by | Required | Goal |
    |---|--:|--:|--:|--:|--:|--:|---|--:|--:|
    """

  var tableRow: String {
    func text(_ figure: Double?) -> String { figure.map { String(format: "%.2f", $0) } ?? "" }
    let times = [wall, cpu].flatMap {
      [$0.referenceMilliseconds, $0.keepsakeMilliseconds, $0.ratio]
    }
    let cells = [name] + times.map(text) + [judge.rawValue, text(required), text(goal)]
    return "| \(cells.joined(separator: " | ")) |"
  }
}
