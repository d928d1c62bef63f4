/// The types that only the author of a store needs. Keepsake's own stores use the same.
///
/// A store keeps tables of rows, and knows nothing of entities or their rules. Start from
/// ``StoreAPI/Driver``, and see <doc:CustomStores>.
public enum StoreAPI {}

// Inside the library, each goes by its short name.
@usableFromInline typealias Row = StoreAPI.Row
typealias RowChange = StoreAPI.RowChange
typealias TableSchema = StoreAPI.TableSchema
typealias ColumnSchema = StoreAPI.ColumnSchema
@usableFromInline typealias ColumnSet = StoreAPI.ColumnSet
