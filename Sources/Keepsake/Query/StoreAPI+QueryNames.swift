// Inside the library, these go by their short names.
@usableFromInline typealias FetchRequest = StoreAPI.FetchRequest
@usableFromInline typealias RowSource = StoreAPI.RowSource
typealias SortKey = StoreAPI.SortKey
typealias Condition = StoreAPI.Condition
typealias Comparison = StoreAPI.Comparison
typealias Operand = StoreAPI.Operand
typealias ColumnPath = StoreAPI.ColumnPath
typealias Members = StoreAPI.Members
typealias ValueTest = StoreAPI.ValueTest
typealias Calculation = StoreAPI.Calculation
typealias Aggregate = StoreAPI.Aggregate
typealias GroupRequest = StoreAPI.GroupRequest
typealias Group = StoreAPI.Group
typealias Total = StoreAPI.Total
