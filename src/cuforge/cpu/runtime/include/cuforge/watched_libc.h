// Sends the program's calls of the C library through `check`, which sees what they touch.
// Valid C as well.
#pragma once

#pragma redefine_extname memcpy __tsan_memcpy
#pragma redefine_extname memmove __tsan_memmove
#pragma redefine_extname memset __tsan_memset

// Other C libraries give these names of their own, or import them.
#ifdef __linux__
#pragma redefine_extname memcmp cuforge_watched_memcmp
#pragma redefine_extname free cuforge_watched_free
#pragma redefine_extname fread cuforge_watched_fread
#pragma redefine_extname fwrite cuforge_watched_fwrite
#pragma redefine_extname printf cuforge_watched_printf
#pragma redefine_extname puts cuforge_watched_puts
#pragma redefine_extname strcpy cuforge_watched_strcpy
#pragma redefine_extname strlen cuforge_watched_strlen
#endif
