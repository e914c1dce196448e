/* This is linked into every binary. It talks to the grader, feeds typed lines to standard input,
 * serves calls, and says where the program was when it went wrong.
 *
 * It is compiled as C or as C++. It avoids the C library where it can, because students define
 * their own `read`, `strlen` or `getline`. running/process.py is the other end of its messages.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>
#ifdef __cplusplus
#include <cxxabi.h>
#include <exception>
#include <stdexcept>
extern "C" {
#endif
#define WEAK __attribute__((weak))

enum { STARTED, READ, RETURNED, THREW, EXITED, UNFIT, TOO_LARGE };
enum { MAX_WORDS = 2000000, MAX_ADAPTERS = 10000, MAX_ARRAYS = 100000, MAX_FRAMES = 200, MAX_NOTES = 4000 };
union word { long integer; double real; };

static int line = -1;
static char mode; /* It is 'c' to serve calls, 't' for typed input, or 'p' for piped input. */
static int only_warns, has_fixed_time, is_test;
static long fixed_time, own_pid;
static char *stack_start;

/* Messages. Each has the header of sandbox/channel.py, its kind, the CPU time, and some words. */

static union word incoming[MAX_WORDS], outgoing[MAX_WORDS];
static long words_read, words_written;

static void transfer(long call, void *data, long size) {
    char *next = (char *) data;
    while (size > 0) {
        long moved = syscall(call, line, next, size);
        if (moved == 0 || (moved < 0 && syscall(SYS_fcntl, line, F_GETFD) < 0)) syscall(SYS_exit_group, 1);
        if (moved > 0) next += moved, size -= moved;
    }
}

static void send_message(long kind, void *words, long count) {
    struct { char mark[4]; unsigned size; long kind; double cpu; } head = {{'f', 'd', 'l', '1'}, 0, kind, 0};
    struct timespec used;
    fflush(NULL);
    syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &used);
    head.size = __builtin_bswap32((unsigned) (16 + 8 * count));
    head.cpu = used.tv_sec + used.tv_nsec / 1e9;
    transfer(SYS_write, &head, sizeof head);
    transfer(SYS_write, words, 8 * count);
}

static long receive_message(void *data) {
    unsigned head[2];
    transfer(SYS_read, head, sizeof head);
    transfer(SYS_read, data, __builtin_bswap32(head[1]));
    return __builtin_bswap32(head[1]);
}

static void give_up(long kind) {
    send_message(kind, 0, 0);
    syscall(SYS_exit_group, 1);
}

/* Findings. Each is one line on standard error, which running/findings.py reads. */

extern char __executable_start[], etext[];
struct stack { unsigned long frames[MAX_FRAMES]; int count; };

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data) {
    struct stack *stack = (struct stack *) data;
    int is_exact = 0;
    char *address = (char *) _Unwind_GetIPInfo(context, &is_exact);
    /* A return address may belong to the line after the call. */
    if (address >= __executable_start && address < etext)
        stack->frames[stack->count++] = (unsigned long) address - !is_exact;
    return stack->count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void print_finding(const char *label, const char *kind, const char *detail, struct stack *stack) {
    static char text[400 + 20 * MAX_FRAMES];
    int size = snprintf(text, 400, "\nfairdeal-%s|%.40s|%.300s|", label, kind, detail), at;
    for (at = 0; at < stack->count; at++) size += snprintf(text + size, 20, "%lx ", stack->frames[at]);
    text[size++] = '\n';
    syscall(SYS_write, 2, text, size);
}

/* Say where the memory at this address was allocated. */
WEAK size_t __asan_get_alloc_stack(void *, void **, size_t, int *);
void fairdeal_print_allocation(const char *label, const char *kind, void *memory) {
    static struct stack stack;
    void *frames[12];
    int thread;
    size_t count = __asan_get_alloc_stack(memory, frames, 12, &thread), at;
    for (at = stack.count = 0; at < count; at++)
        if ((char *) frames[at] >= __executable_start && (char *) frames[at] < etext)
            stack.frames[stack.count++] = (unsigned long) frames[at];
    print_finding(label, kind, "", &stack);
}

static void report(int is_fatal, const char *kind, const char *detail) {
    static int warnings, is_reporting;
    static struct stack stack;
    if (!is_fatal && warnings++ > 20) return;
    /* Reading a damaged stack faults in its turn. The frames found until then are reported. */
    if (!is_reporting++) {
        stack.count = 0;
        fflush(stdout);
        _Unwind_Backtrace(add_frame, &stack);
    }
    is_reporting = 0;
    print_finding(is_fatal ? "finding" : "warning", kind, detail, &stack);
    if (!is_fatal) return;
    /* The grader reads a finding from a process that a signal has ended. */
    signal(SIGTERM, SIG_DFL);
    syscall(SYS_kill, syscall(SYS_getpid), SIGTERM);
    syscall(SYS_exit_group, 1);
}

static void on_signal(int number, siginfo_t *about, void *context) {
    char detail[20], *address = (char *) about->si_addr;
    const char *kind = "signal";
    if (number == SIGSEGV && about->si_code != SI_KERNEL && (unsigned long) address < 65536) kind = "null";
    if (number == SIGSEGV && address < stack_start && stack_start - address < 1L << 32) kind = "stack";
    snprintf(detail, sizeof detail, "%d", number);
    report(1, kind, detail);
}

void fairdeal_undefined(void) { report(1, "undefined", ""); }

WEAK const char *__asan_get_report_description(void);
WEAK char *__asan_get_report_address(void);
WEAK int __asan_get_report_access_type(void);
WEAK int __asan_address_is_poisoned(const void *);
WEAK void __sanitizer_set_report_fd(void *);
WEAK void __ubsan_get_current_report_data(const char **, const char **, const char **, unsigned *, unsigned *, char **);

/* The environment cannot set these, since the sanitizer reads that from /proc. Its search for
 * leaks needs ptrace, so frameworks/testing.c has its own. */
const char *__asan_default_options(void) {
    return "detect_leaks=0:symbolize=0:halt_on_error=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:"
           "use_sigaltstack=0:quarantine_size_mb=16:max_malloc_fill_size=1000000000:malloc_fill_byte=" UNSET_MEMORY
           ":malloc_context_size=12:detect_odr_violation=0:max_allocation_size_mb=4096";
}

void __asan_on_error(void) {
    char detail[100], *address = __asan_get_report_address();
    const char *side = "outside";
    if (address && !__asan_address_is_poisoned(address - 1)) side = "after";
    else if (address && !__asan_address_is_poisoned(address + 8)) side = "before";
    snprintf(detail, sizeof detail, "%s %s %s", __asan_get_report_description(),
             __asan_get_report_access_type() ? "write" : "read", side);
    if (address && !only_warns && detail[0] == 'd') /* Only "double-free" begins so. */
        fairdeal_print_allocation("note", "allocated", address);
    report(!only_warns, "address", detail);
}

void __ubsan_on_report(void) {
    const char *kind, *message, *file;
    unsigned row, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &row, &column, &address);
    report(1, "undefined behaviour", message);
}

/* gcc's -ftrapv calls these. Its own versions only abort. */
#define CHECKED(name, type, operation)                                                   \
    type name(type left, type right) {                                                   \
        type result;                                                                     \
        if (operation(left, right, &result)) report(!only_warns, "overflow", "");        \
        return result;                                                                   \
    }
CHECKED(__addvsi3, int, __builtin_add_overflow) CHECKED(__addvdi3, long, __builtin_add_overflow)
CHECKED(__subvsi3, int, __builtin_sub_overflow) CHECKED(__subvdi3, long, __builtin_sub_overflow)
CHECKED(__mulvsi3, int, __builtin_mul_overflow) CHECKED(__mulvdi3, long, __builtin_mul_overflow)

/* Standard input. The grader gives one line at a time, so it knows where each was read. */

static ssize_t read_typed(void *unused, char *buffer, size_t size) {
    static char typed[8 * MAX_WORDS];
    static long length, taken;
    size_t given = 0;
    if (taken == length) {
        send_message(READ, 0, 0);
        length = receive_message(typed), taken = 0;
    }
    while (given < size && taken < length) buffer[given++] = typed[taken++];
    return given;
}

/* Standard output, when it is traced. A note says from which byte on another place prints. */
static ssize_t write_traced(void *unused, const char *text, size_t size) {
    static struct stack stack, before;
    static long written, notes;
    char offset[24];
    int at, is_same;
    stack.count = 0;
    if (notes < MAX_NOTES) _Unwind_Backtrace(add_frame, &stack);
    if (stack.count > 8) stack.count = 8;
    for (at = 0, is_same = stack.count == before.count; is_same && at < stack.count; at++)
        is_same = stack.frames[at] == before.frames[at];
    if (!is_same) {
        snprintf(offset, sizeof offset, "%ld", written);
        print_finding("note", "printed", offset, &stack);
        before = stack, notes++;
    }
    written += size;
    return syscall(SYS_write, 1, text, size);
}

WEAK ssize_t __real_read(int, void *, size_t);
WEAK FILE *__real_freopen(const char *, const char *, FILE *);

ssize_t __wrap_read(int file, void *buffer, size_t size) {
    return file == 0 && mode != 'p' ? read_typed(0, (char *) buffer, size) : __real_read(file, buffer, size);
}

static FILE *redirected_input;

static ssize_t read_input(void *unused, char *buffer, size_t size) {
    return redirected_input ? (ssize_t) fread(buffer, 1, size, redirected_input) : read_typed(0, buffer, size);
}

FILE *__wrap_freopen(const char *path, const char *how, FILE *stream) {
    if (stream != stdin || mode == 'p') return __real_freopen(path, how, stream);
    return !path || (redirected_input = fopen(path, how)) ? stdin : 0;
}

/* This is std::ios::sync_with_stdio. After that, `cin` would go past `stdin`. */
int __wrap__ZNSt8ios_base15sync_with_stdioEb(int wanted) { return 1; }

WEAK time_t __real_time(time_t *);

time_t __wrap_time(time_t *result) {
    if (!has_fixed_time) return __real_time(result);
    if (result) *result = fixed_time;
    return fixed_time;
}

/* Calls. calling/adapters.py writes the code that uses these. */

static void (*adapters[MAX_ADAPTERS])(void);
static struct { const void *start; long length; } arrays[MAX_ARRAYS];
static long array_count, last_array;

void fairdeal_register(long number, void (*adapter)(void)) { adapters[number] = adapter; }
long fairdeal_get(void) { return incoming[words_read++].integer; }
double fairdeal_get_real(void) { return incoming[words_read++].real; }
void fairdeal_check_fit(long kept) { if (kept != incoming[words_read - 1].integer) give_up(UNFIT); }
void *fairdeal_allocate(long count, long size) { return calloc(count, size); }

long fairdeal_get_count(long room) {
    if (incoming[words_read].integer > room) give_up(UNFIT);
    return fairdeal_get();
}

void fairdeal_put(long value) {
    if (words_written == MAX_WORDS) give_up(TOO_LARGE);
    outgoing[words_written++].integer = value;
}

void fairdeal_put_real(double value) {
    fairdeal_put(0);
    outgoing[words_written - 1].real = value;
}

void fairdeal_remember(const void *start, long length) {
    if (array_count == MAX_ARRAYS) give_up(UNFIT);
    arrays[array_count].start = start, arrays[array_count++].length = length;
}

/* How many items a pointer leads to. Unless we made it, that is one item, or a C string. */
long fairdeal_length(const void *start, long is_text) {
    long tries, length = 0;
    if (!start) return -1;
    for (tries = 0; tries < array_count; tries++, last_array++)
        if (arrays[last_array % array_count].start == start) return arrays[last_array % array_count].length;
    while (is_text && ((const char *) start)[length]) length++;
    return length + 1;
}

#ifdef __cplusplus
static struct stack thrown_from;

/* The stack is gone by the time that an exception is caught, so it is noted here. */
void *__cxa_allocate_exception(size_t size) noexcept {
    static int throws;
    static void *real = dlsym(RTLD_NEXT, "__cxa_allocate_exception");
    thrown_from.count = 0;
    if (mode == 'c' || (is_test && throws++ < 200)) _Unwind_Backtrace(add_frame, &thrown_from);
    if (is_test && thrown_from.count) print_finding("note", "thrown", "", &thrown_from);
    return ((void *(*)(size_t)) real)(size);
}

static void put_text(const char *text) {
    long length = 0;
    while (text && text[length] && length < 1000) length++;
    fairdeal_put(length);
    for (long at = 0; at < length; at++) fairdeal_put(text[at]);
}

static long put_exception(const char *standard_base, const char *message) {
    words_written = 0;
    put_text(abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), 0, 0, 0));
    put_text(standard_base), put_text(message);
    fairdeal_put(thrown_from.count);
    for (int at = 0; at < thrown_from.count; at++) fairdeal_put(thrown_from.frames[at]);
    return THREW;
}

static long call(void (*adapter)(void)) {
    try { adapter(); }
    catch (const std::out_of_range &error) { return put_exception("IndexError", error.what()); }
    catch (const std::invalid_argument &error) { return put_exception("ValueError", error.what()); }
    catch (const std::domain_error &error) { return put_exception("ValueError", error.what()); }
    catch (const std::exception &error) { return put_exception("RuntimeError", error.what()); }
    catch (const char *message) { return put_exception("RuntimeError", message); }
    catch (...) { return put_exception("RuntimeError", ""); }
    return RETURNED;
}
#else
static long call(void (*adapter)(void)) { return adapter(), RETURNED; }
#endif

/* The start and the end. */

WEAK int __real_main(int, char **, char **);

int __wrap_main(int count, char **arguments, char **variables) {
    if (mode != 'c') {
        long status = __real_main(count, arguments, variables);
        /* A call of `exit` does not come by here, so it cannot pass for the framework's verdict. */
        if (is_test) send_message(RETURNED, &status, 1);
        return status;
    }
    for (;;) {
        long kind;
        receive_message(incoming);
        words_read = words_written = array_count = 0;
        kind = call(adapters[fairdeal_get()]);
        send_message(kind, outgoing, words_written);
    }
}

WEAK void fairdeal_report_leaks(void);

static void on_end(int status, void *unused) {
    long word = status & 255;
    if (syscall(SYS_getpid) != own_pid) return;
    if (fairdeal_report_leaks) fairdeal_report_leaks();
    send_message(EXITED, &word, 1);
}

static const char *variable(char **variables, const char *start) {
    for (; *variables; variables++) {
        long at = 0;
        while (start[at] && (*variables)[at] == start[at]) at++;
        if (!start[at]) return *variables + at;
    }
    return 0;
}

static void start(int count, char **arguments, char **variables) {
    static char signal_stack[1 << 18];
    static struct sigaction action;
    static cookie_io_functions_t keyboard, screen;
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGUSR2};
    const char *seed = variable(variables, "FAIRDEAL_TIME=");
    stack_t stack = {signal_stack, 0, sizeof signal_stack};
    unsigned at;
    line = strtol(variable(variables, "FAIRDEAL_SOCKET="), 0, 10);
    mode = *variable(variables, "FAIRDEAL_MODE=");
    only_warns = variable(variables, "FAIRDEAL_SANITIZE=warn") != 0;
    is_test = variable(variables, "FAIRDEAL_TEST=") != 0;
    if (seed) has_fixed_time = 1, fixed_time = strtol(seed, 0, 10);
    own_pid = syscall(SYS_getpid), stack_start = (char *) arguments;
    action.sa_sigaction = on_signal, action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaltstack(&stack, 0);
    for (at = 0; at < sizeof signals / sizeof *signals; at++) sigaction(signals[at], &action, 0);
    keyboard.read = read_input;
    if (mode != 'p') stdin = fopencookie(0, "r", keyboard);
    screen.write = write_traced;
    if (variable(variables, "FAIRDEAL_TRACE=")) setvbuf(stdout = fopencookie(0, "w", screen), 0, _IONBF, 0);
    if (__sanitizer_set_report_fd)
        __sanitizer_set_report_fd((void *) syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY));
    on_exit(on_end, 0);
    send_message(STARTED, 0, 0);
}

/* This runs before the C++ library makes `cin` from `stdin`. */
__attribute__((section(".preinit_array"), used)) static void (*starter)(int, char **, char **) = start;

#ifdef __cplusplus
}
#endif
