// One thread waits for a lock that another holds, each under functions of its own.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t Table = PTHREAD_MUTEX_INITIALIZER;
static atomic_int IsHeld;

static void rebuild(void) {
  // The waiter has time to arrive, however busy the machine is.
  const int Microseconds = 600000;
  pthread_mutex_lock(&Table); // the holder's line
  IsHeld = 1;
  usleep(Microseconds);
  pthread_mutex_unlock(&Table);
}

static void lookUp(void) {
  pthread_mutex_lock(&Table); // the waiter's line
  pthread_mutex_unlock(&Table);
}

static void *serve(void *Unused) {
  while (!IsHeld) {
  }
  lookUp();
  return Unused;
}

static void maintain(void) {
  rebuild();
}

int main(void) {
  pthread_t Server;
  pthread_create(&Server, 0, serve, 0);

  maintain();
  return pthread_join(Server, 0);
}
