// Linux interfaces that Swift's Glibc module leaves out.
#include <fcntl.h>
#include <malloc.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

// A file in memory, closed on exec. <sys/mman.h> hides memfd_create unless the whole build defines _GNU_SOURCE.
static inline int pw_memory_file(void) { return (int)syscall(SYS_memfd_create, "pinwatch", 1U); }

// A file's ACL, in the kernel's own form.
static inline long pw_get_acl(const char *path, void *list, size_t room) {
    return syscall(SYS_getxattr, path, "system.posix_acl_access", list, room);
}
static inline long pw_set_acl(int file, const void *list, size_t size) {
    return syscall(SYS_fsetxattr, file, "system.posix_acl_access", list, size, 0);
}
static inline void pw_remove_acl(int file) { syscall(SYS_fremovexattr, file, "system.posix_acl_access"); }

// The processors that this process may run on, or 0 if there are too many to ask about.
static inline int pw_usable_cores(void) {
    unsigned long mask[16] = {0};
    int count = 0;
    if (syscall(SYS_sched_getaffinity, 0, sizeof mask, mask) > 0)
        for (int word = 0; word < 16; word++) count += __builtin_popcountl(mask[word]);
    return count;
}

// LeakSanitizer looks in an exit handler, which _exit skips. The function exists only in a build that has it.
__attribute__((weak)) extern int __lsan_do_recoverable_leak_check(void);
static inline void pw_report_leaks(void) {
    if (__lsan_do_recoverable_leak_check) __lsan_do_recoverable_leak_check();
}

extern char **environ;
static inline char **pw_environment(void) { return environ; }

// The C library's own setgroups changes every thread. These system calls change only the one that makes them.
static inline long pw_set_thread_groups(const unsigned *groups, size_t count) {
    return syscall(SYS_setgroups, count, groups);
}
// Returns the user that this thread then has for files.
static inline long pw_set_file_identity(unsigned user, unsigned group) {
    syscall(SYS_setfsgid, group);
    syscall(SYS_setfsuid, user);
    return syscall(SYS_setfsuid, -1);
}

// A pipe whose ends are closed on exec.
static inline int pw_pipe(int ends[2]) { return (int)syscall(SYS_pipe2, ends, O_CLOEXEC); }
