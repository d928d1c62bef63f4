extension MailSample {
  /// The suite `app`.
  var workloads: [Workload] {
    let stores = AppStores(self)
    let reads = messageLists + threadLists + counts + summaries + searches
    return reads.flatMap { $0.workloads(on: stores) } + openings(on: stores)
      + liveQueries(on: stores) + saves(on: stores)
  }
}
