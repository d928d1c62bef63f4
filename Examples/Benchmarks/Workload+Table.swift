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
    func time(_ figure: Double) -> String { String(format: figure < 1 ? "%.4f" : "%.2f", figure) }
    let times = [wall, cpu].flatMap {
      [time($0.referenceMilliseconds), time($0.keepsakeMilliseconds), text($0.ratio)]
    }
    let cells = [name] + times + [judge.rawValue, text(required), text(goal)]
    return "| \(cells.joined(separator: " | ")) |"
  }
}
