/* This is linked into the binary of a test file. It chooses Unity's test, and looks for leaks.
 *
 * A block has leaked if, when the process ends, no global variable leads to it. That is
 * LeakSanitizer's rule too, which cannot run in the sandbox.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WEAK __attribute__((weak))

enum { MAX_BLOCKS = 1 << 26, MAX_REPORTED = 50 };

int fairdeal_is_chosen(const char *test) { return strcmp(test, getenv("FAIRDEAL_TEST")) == 0; }

typedef const volatile void *pointer;
WEAK int __sanitizer_install_malloc_and_free_hooks(void (*)(pointer, size_t), void (*)(pointer));
WEAK int __sanitizer_get_ownership(pointer);
WEAK size_t __sanitizer_get_allocated_size(pointer);
WEAK size_t __asan_get_alloc_stack(void *, void **, size_t, int *);
void fairdeal_print_allocation(const char *label, const char *kind, void *memory);

/* These lists lie outside the globals and the heap, so the search does not come across them. */
static char **blocks, **pending, *is_reached;
static long block_count, pending_count, tidy_at = 1 << 16;
static char is_locked, has_ended;

static void *new_list(size_t bytes) {
    return mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static void forget_freed_blocks(void) {
    long at, kept = 0;
    for (at = 0; at < block_count; at++)
        if (__sanitizer_get_ownership(blocks[at])) blocks[kept++] = blocks[at];
    block_count = kept;
    if (tidy_at < 2 * kept) tidy_at = 2 * kept;
}

static void on_malloc(pointer block, size_t size) {
    while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) {}
    if (!has_ended && block_count < MAX_BLOCKS) {
        if (block_count == tidy_at) forget_freed_blocks();
        blocks[block_count++] = (char *) block;
    }
    __atomic_clear(&is_locked, __ATOMIC_RELEASE);
}

static void on_free(pointer block) {}

__attribute__((constructor(101))) static void watch_the_heap(void) {
    if (!__sanitizer_install_malloc_and_free_hooks) return;
    blocks = new_list(MAX_BLOCKS * sizeof *blocks);
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

static int by_address(const void *one, const void *other) {
    return (*(char **) one > *(char **) other) - (*(char **) one < *(char **) other);
}

static void reach(char *address) {
    long low = 0, high = block_count;
    while (high - low > 1) {
        long middle = (low + high) / 2;
        if (blocks[middle] <= address) low = middle;
        else high = middle;
    }
    if (is_reached[low] || address < blocks[low]) return;
    if (address > blocks[low] + __sanitizer_get_allocated_size(blocks[low])) return;
    is_reached[low] = 1;
    pending[pending_count++] = blocks[low];
}

static void search(char *start, size_t size) {
    char **word = (char **) (((size_t) start + 7) & ~(size_t) 7);
    for (; (char *) (word + 1) <= start + size; word++)
        if (*word) reach(*word);
}

static int search_globals(struct dl_phdr_info *module, size_t size, void *unused) {
    int at;
    if (strstr(module->dlpi_name, "asan")) return 0; /* The sanitizer knows every block. */
    for (at = 0; at < module->dlpi_phnum; at++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[at];
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W))
            search((char *) module->dlpi_addr + part->p_vaddr, part->p_memsz);
        if (part->p_type == PT_TLS && module->dlpi_tls_data) search(module->dlpi_tls_data, part->p_memsz);
    }
    return 0;
}

/* The loader keeps a block for each thread, and for each library that it opens. */
static int is_the_loaders(char *block) {
    void *frames[2];
    int thread;
    Dl_info caller;
    return __asan_get_alloc_stack(block, frames, 2, &thread) == 2 && dladdr(frames[1], &caller) &&
           strstr(caller.dli_fname, "/ld-");
}

void fairdeal_report_leaks(void) {
    long at, kept = 0, reported = 0;
    if (!blocks) return;
    has_ended = 1;
    forget_freed_blocks();
    qsort(blocks, block_count, sizeof *blocks, by_address);
    for (at = 0; at < block_count; at++)
        if (!kept || blocks[at] != blocks[kept - 1]) blocks[kept++] = blocks[at];
    if (!(block_count = kept)) return;
    pending = new_list(block_count * sizeof *pending);
    is_reached = new_list(block_count);
    dl_iterate_phdr(search_globals, 0);
    while (pending_count) {
        char *block = pending[--pending_count];
        search(block, __sanitizer_get_allocated_size(block));
    }
    for (at = 0; at < block_count && reported < MAX_REPORTED; at++) {
        if (is_reached[at] || is_the_loaders(blocks[at])) continue;
        fairdeal_print_allocation("note", "leaked", blocks[at]);
        reported++;
    }
}
