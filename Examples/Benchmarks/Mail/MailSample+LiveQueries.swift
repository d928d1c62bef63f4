import Keepsake

extension MailSample {
  /// Screens that stay up to date while 20 messages arrive, one to a save.
  ///
  /// The counts have no target, since Keepsake does not patch a count but reads it again.
  func liveQueries(on stores: AppStores) -> [Workload] {
    func workloads<Element>(
      _ read: ReadJob, required: Double? = nil,
      observe: @escaping @Sendable (ObjectContext) -> LiveQuery<Element>
    ) -> [Workload] {
      LiveJob(
        name: "\(read.name), live for 20 saves", required: required, observe: observe, sql: read.sql
      ).workloads(on: stores) { arrivals(20, turn: $0) }
    }
    let unread = Message.filter { !$0.isRead }
    return [
      workloads(newest, required: 1.5) { $0.observe(Message.all.newest50) },
      workloads(newestOfAccount, required: 1.5) {
        $0.observe(Message.filter { $0.thread.account == accounts[0] }.newest50)
      },
      workloads(unreadCount) { $0.observe(unread.count) },
      workloads(unreadCountByThread) { $0.observe(unread.grouped(by: \.thread).count) },
    ].flatMap { $0 }
  }

  /// Up to 100 new messages, which are later than those of earlier turns and the unsaved one.
  func arrivals(_ count: Int, turn: Int) -> [Message] {
    (1...count).map { arrival(turn * 100 + $0) }
  }
}
