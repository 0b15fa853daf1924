// What zig.exe needs of ntdll and Wine 8 lacks. Every other function is forwarded untouched.
#include <stddef.h>
#include <windows.h>
#include <winternl.h>

#define REAL(name) ((NTSTATUS(NTAPI *)())GetProcAddress(GetModuleHandleW(L"ntdll"), name))
enum { INVALID_PARAMETER = (int)0xC000000D, DISPOSITION_EX = 64, RENAME_EX = 65 };
enum { LOCK_CONFLICT = (int)0xC0000054, LOCK_NOT_GRANTED = (int)0xC0000055 };
enum { QUERY_MOUNT_POINTS = 0x6D0008 };

struct mount_point {
    struct {
        ULONG offset;
        USHORT length;
    } link, id, device;
};

// Wine names an open file \??\C:\x, where Windows names a device. This makes it \Device\C\x.
NTSTATUS NTAPI query_object(HANDLE object, int kind, UNICODE_STRING *name, ULONG size, ULONG *used) {
    NTSTATUS status = REAL("NtQueryObject")(object, kind, name, size, used);
    if (status || kind != ObjectNameInformation || name->Length < 12 ||
        wcsncmp(name->Buffer, L"\\??\\", 4) || name->Buffer[5] != L':')
        return status;
    if (sizeof *name + name->Length + 6 > size)
        return STATUS_NO_MEMORY;
    WCHAR device[] = L"\\Device\\?";
    device[8] = name->Buffer[4];
    memmove(name->Buffer + 9, name->Buffer + 6, name->Length - 12);
    memcpy(name->Buffer, device, 18);
    name->Length = name->MaximumLength = name->Length + 6;
    return status;
}

// The mount manager is then asked for that device's drive letter.
NTSTATUS NTAPI control_device(HANDLE file, HANDLE event, void *routine, void *context, void *result,
                              ULONG code, char *in, ULONG in_size, void *out, ULONG out_size) {
    if (code != QUERY_MOUNT_POINTS)
        return REAL("NtDeviceIoControlFile")(file, event, routine, context, result, code, in,
                                             in_size, out, out_size);
    struct answer {
        ULONG size, count;
        struct mount_point point;
        WCHAR link[15];
    } answer = {sizeof answer, 1, {{offsetof(struct answer, link), 28}}, L"\\DosDevices\\?:"};
    answer.link[12] = ((WCHAR *)(in + ((struct mount_point *)in)->device.offset))[8];
    memcpy(out, &answer, sizeof answer);
    return 0;
}

// Wine locks and unlocks a file only when given no status block, and does not wait its turn.
NTSTATUS NTAPI lock_file(HANDLE file, HANDLE event, void *routine, void *context, void *result,
                         void *offset, void *length, void *key, BOOLEAN at_once, BOOLEAN exclusive) {
    for (;; Sleep(20)) {
        NTSTATUS status =
            REAL("NtLockFile")(file, event, NULL, NULL, NULL, offset, length, NULL, TRUE, exclusive);
        if (status != LOCK_CONFLICT && status != LOCK_NOT_GRANTED)
            return status;
        if (at_once)
            return LOCK_NOT_GRANTED;
    }
}

NTSTATUS NTAPI unlock_file(HANDLE file, void *result, void *offset, void *length, void *key) {
    return REAL("NtUnlockFile")(file, NULL, offset, length, NULL);
}

// Told this, as by an older Windows, zig deletes and renames in the older way.
NTSTATUS NTAPI set_information(HANDLE file, void *result, void *data, ULONG size, int kind) {
    if (kind == DISPOSITION_EX || kind == RENAME_EX)
        return INVALID_PARAMETER;
    return REAL("NtSetInformationFile")(file, result, data, size, kind);
}

// Wine looks for a name that is relative to an open folder in the current folder instead.
NTSTATUS NTAPI query_attributes(OBJECT_ATTRIBUTES *name, FILE_BASIC_INFORMATION *found) {
    HANDLE file;
    IO_STATUS_BLOCK result;
    if (!name->RootDirectory)
        return REAL("NtQueryAttributesFile")(name, found);
    NTSTATUS status = REAL("NtOpenFile")(&file, FILE_READ_ATTRIBUTES, name, &result,
                                         FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
    if (status)
        return status;
    status = REAL("NtQueryInformationFile")(file, &result, found, sizeof *found, FileBasicInformation);
    CloseHandle(file);
    return status;
}
