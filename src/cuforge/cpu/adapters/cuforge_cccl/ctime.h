// libcu++ needs C11's timespec_get, which mingw has only with the newer of Microsoft's C libraries.
#pragma once

#include <time.h>

#if defined(__MINGW32__) && !defined(TIME_UTC)
#include <sys/timeb.h>

#define TIME_UTC 1

inline int timespec_get(timespec* result, int base) {
  if (base != TIME_UTC) return 0;
  __timeb64 now;
  _ftime64(&now);
  *result = {now.time, now.millitm * 1000000L};
  return base;
}
#endif

#include_next <cuda/std/ctime>
