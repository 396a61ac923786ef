// Samples, waits, jumps and a child; it ends by a signal.
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf Back;

void burn(void) {
  for (const clock_t End = clock() + CLOCKS_PER_SEC / 30; clock() < End;)
    for (volatile int I = 0; I < 100000; ++I)
      ;
}
void *waiter(void *Nothing) {
  pthread_mutex_lock(&Lock);
  pthread_mutex_unlock(&Lock);
  return Nothing;
}
void jump(void) { longjmp(Back, 1); }
void outer(void) { jump(); }

int main(void) {
  pthread_t Thread;
  pthread_mutex_lock(&Lock);
  pthread_create(&Thread, 0, waiter, 0);
  pthread_setname_np(Thread, "waiter");
  usleep(20000);
  burn();
  pthread_mutex_unlock(&Lock);
  pthread_join(Thread, 0);
  if (!setjmp(Back))
    outer();
  if (!fork())
    return waiter(0) != 0;
  wait(0);
  raise(SIGKILL);
}
