// Inside the library, these go by their short names.
typealias PersistentStore = StoreAPI.PersistentStore
typealias StoreReader = StoreAPI.StoreReader
typealias StoreTransaction = StoreAPI.StoreTransaction
typealias StoreRequest = StoreAPI.StoreRequest
typealias StoreOptions = StoreAPI.StoreOptions
typealias StoredSchema = StoreAPI.StoredSchema
typealias TableMapping = StoreAPI.TableMapping
typealias MemoryTables = StoreAPI.MemoryTables
