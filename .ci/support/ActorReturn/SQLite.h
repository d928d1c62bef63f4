// For making a store in Core Data's layout.
#include <sqlite3.h>
