// What the samples in doc comments take for granted. They are compiled, and never run.
import Foundation
import Keepsake
import KeepsakeTesting

struct Note: Entity {
  var title = ""
  var isDone = false
  var folder: ObjectID<Folder>?
}

struct Folder: Entity { var name = "" }
struct Album: Entity {
  var title = ""
  var songs = ToMany<Song>()
}

struct Song: Entity { var title = "" }
struct Camper: Entity { var fullName = "" }
struct Reservation: Entity { var camper: ObjectID<Camper>? }
struct Person: Entity { var age: Int? }

enum V1 {
  struct Person: Entity { var age = "" }
}

struct MyDriver: StoreAPI.Driver {
  var kind: StoreKind { StoreKind("mine") }

  func open(_ request: StoreAPI.StoreRequest) -> any StoreAPI.PersistentStore { fatalError() }
}

var album: Managed<Album> { fatalError() }
var container: PersistentContainer { fatalError() }
var context: ObjectContext { fatalError() }
var graph: ObjectGraph { fatalError() }
var id: ObjectID<Note> { fatalError() }
var model: ObjectModel { fatalError() }
var myStore: TestStore { fatalError() }
var spy: StackSpy { fatalError() }
var stages: [MigrationStage] { fatalError() }
var url: URL { fatalError() }
