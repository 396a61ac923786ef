// Trying a lock first changes no result.
// RUN: %faithful clang -O2 %s | FileCheck %s
// CHECK: deadlock 1, owner dead 1, timed out 1, recursive 0, errno 77, pid 1
// A caller of the old conditions gets the old ones.
// RUN: %faithful clang -O2 -DOLD %s | FileCheck %s
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef OLD
__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver pthread_cond_timedwait, pthread_cond_timedwait@GLIBC_2.2.5");
__asm__(".symver pthread_cond_destroy, pthread_cond_destroy@GLIBC_2.2.5");
#endif

static void *lockAndDie(void *Mutex) {
  pthread_mutex_lock(Mutex);
  return 0;
}

int main(void) {
  pthread_mutex_t Checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
                  Recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, Robust;
  pthread_mutexattr_t How;
  pthread_mutexattr_init(&How);
  pthread_mutexattr_setrobust(&How, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&Robust, &How);
  pthread_t Other;
  pthread_create(&Other, 0, lockAndDie, &Robust);
  pthread_join(Other, 0);
  pthread_cond_t Never;
  pthread_cond_init(&Never, 0);
  const struct timespec Past = {1, 0};
  errno = 77;
  pthread_mutex_lock(&Checked);
  const int Deadlock = pthread_mutex_lock(&Checked) == EDEADLK,
            Dead = pthread_mutex_lock(&Robust) == EOWNERDEAD;
  const int TimedOut =
      pthread_cond_timedwait(&Never, &Checked, &Past) == ETIMEDOUT;
  pthread_mutex_lock(&Recursive);
  const int Again = pthread_mutex_lock(&Recursive), Errno = errno;
  pthread_cond_destroy(&Never);
  printf("deadlock %d, owner dead %d, timed out %d, recursive %d, errno %d, "
         "pid %d\n",
         Deadlock, Dead, TimedOut, Again, Errno,
         syscall(SYS_getpid) == getpid());
  return 0;
}
