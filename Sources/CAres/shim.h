// c-ares, behind the few names whose types differ between its versions.
// The calls that later versions deprecate have no replacement in Debian 12's.
#define CARES_NO_DEPRECATED
#include <ares.h>
#include <netdb.h>

// Callbacks get a status as an int. From 1.20 the constants are an enum, which Swift does not compare with one.
static const int pw_ares_success = ARES_SUCCESS;
static const int pw_ares_no_such_name = ARES_ENOTFOUND;
static const int pw_ares_no_such_record = ARES_ENODATA;
