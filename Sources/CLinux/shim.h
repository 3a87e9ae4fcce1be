// Linux interfaces that Swift's Glibc module leaves out.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

// A file in memory, closed on exec. <sys/mman.h> hides memfd_create unless the whole build defines _GNU_SOURCE.
static inline int pw_memory_file(void) { return (int)syscall(SYS_memfd_create, "pinwatch", 1U); }
