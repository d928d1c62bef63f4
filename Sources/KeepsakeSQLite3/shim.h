// What Swift cannot import from sqlite3.h: casts in macros and computed constants.
#include <sqlite3.h>

static inline sqlite3_destructor_type keepsake_transient(void) { return SQLITE_TRANSIENT; }

static const int KEEPSAKE_IOERR_WRITE = SQLITE_IOERR_WRITE;
static const int KEEPSAKE_IOERR_SHORT_READ = SQLITE_IOERR_SHORT_READ;

// What a VFS's xShmBarrier must do.
static inline void keepsake_memory_barrier(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// sqlite3_db_config is variadic.
static inline int keepsake_checkpoint_on_close(sqlite3 *db, int enabled) {
  return sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !enabled, (int *)0);
}
