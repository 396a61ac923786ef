// An OMPT tool that writes down teams and tasks as libomp itself sees them.
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *Out;
static unsigned long Count;

static void name(ompt_data_t *Data) { Data->value = __atomic_add_fetch(&Count, 1, __ATOMIC_RELAXED); }

static void onFork(ompt_data_t *Task, const ompt_frame_t *Frame, ompt_data_t *Team, unsigned Size, int Flags, const void *Code) {
  name(Team);
  fprintf(Out, "team %lu %lu\n", Team->value, Task->value);
}

static void onImplicit(ompt_scope_endpoint_t Edge, ompt_data_t *Team, ompt_data_t *Task, unsigned Size, unsigned Number, int Flags) {
  if (Edge != ompt_scope_begin)
    return;
  name(Task);
  if (Flags & ompt_task_initial)
    fprintf(Out, "initial %lu\n", Task->value);
  else
    fprintf(Out, "member %lu %lu %u\n", Task->value, Team->value, Number);
}

static void onCreate(ompt_data_t *Parent, const ompt_frame_t *Frame, ompt_data_t *Task, int Flags, int Depends, const void *Code) {
  if (!(Flags & ompt_task_explicit))
    return;
  name(Task);
  fprintf(Out, "task %lu %lu %d\n", Task->value, Parent->value, !!(Flags & ompt_task_untied));
}

int omp_get_thread_num(void);

static void onSchedule(ompt_data_t *Old, ompt_task_status_t Status, ompt_data_t *New) {
  if (Status == ompt_task_switch || Status == ompt_task_yield)
    fprintf(Out, "runs %lu %d\n", New->value, omp_get_thread_num());
}

static int start(ompt_function_lookup_t Find, int Device, ompt_data_t *Data) {
  ompt_set_callback_t Set = (ompt_set_callback_t)Find("ompt_set_callback");
  Out = fopen("oracle", "w");
  Set(ompt_callback_parallel_begin, (ompt_callback_t)onFork);
  Set(ompt_callback_implicit_task, (ompt_callback_t)onImplicit);
  Set(ompt_callback_task_create, (ompt_callback_t)onCreate);
  Set(ompt_callback_task_schedule, (ompt_callback_t)onSchedule);
  return 1;
}

static void stop(ompt_data_t *Data) { fflush(Out); }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  static ompt_start_tool_result_t Tool = {start, stop};
  return &Tool;
}
