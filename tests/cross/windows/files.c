/* This program has no manifest, so its code page is not UTF-8, as in most hosts. */
#include "harness.h"

#include <neap/tuning.h>
#include <stdio.h>

#define FOREIGN "é日本😀"

static neap_status put(const char *path, const char *text)
{
    return neap_file_write(context, path, &(neap_bytes){text, strlen(text)}, 1, &error);
}

static bool holds(const char *path, const char *text)
{
    void *contents = NULL;
    size_t bytes = 0;
    const bool is_equal = neap_file_read(context, path, &contents, &bytes, &error) == NEAP_OK &&
                          bytes == strlen(text) && memcmp(contents, text, bytes) == 0;
    neap_free(contents);
    return is_equal;
}

static bool exists(const wchar_t *path)
{
    return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES;
}

static bool draft_is_left(void)
{
    WIN32_FIND_DATAW entry;
    return FindClose(FindFirstFileW(L".neap-*", &entry));
}

static void paths_are_utf8_and_contents_binary(void)
{
    EXPECT_OK(put(FOREIGN ".bin", "a\r\n\x1a\nb"));
    EXPECT(exists(L"" FOREIGN ".bin") && holds(FOREIGN ".bin", "a\r\n\x1a\nb"));
    EXPECT(put("\xe9.bin", "latin") == NEAP_ERROR_FILE);
}

static void every_spelling_names_the_same_file(void)
{
    char here[MAX_PATH];
    char path[2 * MAX_PATH];
    EXPECT(GetCurrentDirectoryA(sizeof here, here) > 0 && CreateDirectoryW(L"in", NULL));
    const char *const spellings[] = {"%s\\in\\x", "%s/in/../IN/./x", "\\\\?\\%s\\in\\x",
                                     "%.2sin\\x"};
    for (size_t i = 0; i < ARRAYSIZE(spellings); i++) {
        (void)snprintf(path, sizeof path, spellings[i], here);
        EXPECT_OK(put(path, spellings[i]));
        EXPECT(holds("in/x", spellings[i]) && holds(path, spellings[i]));
    }
}

static void a_long_path_comes_from_a_variable(void)
{
    wchar_t folder[1024] = L"" FOREIGN;
    for (int i = 0; i < 40; i++) {
        wcscat_s(folder, ARRAYSIZE(folder), i % 2 ? L"\\0123456789" : L"/0123456789");
    }
    EXPECT(SetEnvironmentVariableW(L"NEAP_TUNING", folder));
    for (int turn = 0; turn < 2; turn++) {
        neap_context *own = NULL;
        EXPECT_OK(neap_context_create(NULL, &own, &error));
        EXPECT(neap_context_tuning(own)->loaded == (turn > 0));
        EXPECT_OK(neap_tuning_save(own, &(neap_tuning){sizeof(neap_tuning), 4096}, &error));
        neap_context_release(own);
    }
    EXPECT(exists(L"" FOREIGN "\\0123456789"));
}

static void tuning_lies_with_the_users_caches(void)
{
    neap_context *own = NULL;
    EXPECT(SetEnvironmentVariableW(L"NEAP_TUNING", NULL));
    EXPECT(SetEnvironmentVariableW(L"LOCALAPPDATA", L"C:\\" FOREIGN));
    EXPECT_OK(neap_context_create(NULL, &own, &error));
    const char *path = neap_context_tuning(own)->path;
    EXPECT(path && strstr(path, "C:\\" FOREIGN "/neap/") == path);
    neap_context_release(own);
}

static void a_file_changes_only_when_it_is_finished(void)
{
    EXPECT_OK(put("whole", "old"));
    for (int finishes = 0; finishes < 2; finishes++) {
        neap_file_writer *writer = NULL;
        EXPECT_OK(neap_file_create(context, "whole", &writer, &error));
        EXPECT_OK(neap_file_write_at(writer, 1, "ew", 2, &error));
        EXPECT_OK(neap_file_write_at(writer, 0, "n", 1, &error));
        EXPECT(holds("whole", "old"));
        EXPECT(!finishes || neap_file_finish(writer, &error) == NEAP_OK);
        neap_file_writer_release(writer);
        EXPECT(holds("whole", finishes ? "new" : "old") && !draft_is_left());
    }
}

void die_while_writing(const char *path)
{
    neap_file_writer *writer = NULL;
    const bool wrote = neap_file_create(context, path, &writer, &error) == NEAP_OK &&
                       neap_file_write_at(writer, 0, "half", 4, &error) == NEAP_OK;
    TerminateProcess(GetCurrentProcess(), wrote ? 7 : 1);
}

static void a_killed_writer_leaves_nothing(void)
{
    wchar_t program[MAX_PATH];
    wchar_t command[] = L"tests victim";
    STARTUPINFOW start = {sizeof start};
    PROCESS_INFORMATION child;
    DWORD status = 0;
    EXPECT_OK(put("victim", "old"));
    EXPECT(GetModuleFileNameW(NULL, program, MAX_PATH) > 0);
    EXPECT(CreateProcessW(program, command, NULL, NULL, FALSE, 0, NULL, NULL, &start, &child));
    WaitForSingleObject(child.hProcess, INFINITE);
    EXPECT(GetExitCodeProcess(child.hProcess, &status) && status == 7);
    EXPECT(holds("victim", "old") && !draft_is_left());
}

static DWORD WINAPI let_go_soon(void *file)
{
    Sleep(50);
    return CloseHandle(file);
}

static void a_held_file_is_awaited_and_else_kept(void)
{
    EXPECT_OK(put("held", "old"));
    HANDLE held = CreateFileW(L"held", GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    EXPECT_ERROR(put("held", "new"), "cannot write 'held'");
    EXPECT(holds("held", "old") && !draft_is_left());
    CloseHandle(CreateThread(NULL, 0, let_go_soon, held, 0, NULL));
    EXPECT_OK(put("held", "new"));
    EXPECT(holds("held", "new"));
}

static void what_is_no_plain_file_is_left_alone(void)
{
    EXPECT(CreateDirectoryW(L"folder", NULL));
    EXPECT_ERROR(put("folder", "x"), "Is a directory");
    EXPECT(!holds("folder", "") && strstr(error.message, "Is a directory"));
    EXPECT_ERROR(put("absent/x", "x"), "cannot write 'absent/x': ");
    EXPECT_OK(put("locked", "old"));
    EXPECT(SetFileAttributesW(L"locked", FILE_ATTRIBUTE_READONLY));
    EXPECT_ERROR(put("locked", "new"), "Permission denied");
    EXPECT_OK(put("NUL", "x"));
    EXPECT(holds("locked", "old") && holds("NUL", "") && !draft_is_left());
}

static void offsets_pass_32_bits(void)
{
    const uint64_t offset = (UINT64_C(1) << 32) + 5;
    neap_file_writer *writer = NULL;
    EXPECT_OK(neap_file_create(context, "large", &writer, &error));
    EXPECT_OK(neap_file_write_at(writer, offset, "end", 3, &error));
    EXPECT_OK(neap_file_finish(writer, &error));
    neap_file_writer_release(writer);
    neap_file_reader *reader = NULL;
    uint64_t bytes = 0;
    char text[8] = "";
    size_t count = 0;
    EXPECT_OK(neap_file_open(context, "large", &reader, &bytes, &error));
    EXPECT_OK(neap_file_read_at(reader, offset, text, sizeof text, &count, &error));
    neap_file_reader_release(reader);
    EXPECT(DeleteFileW(L"large") && bytes == offset + 3 && strcmp(text, "end") == 0);
}

static neap_status lend_the_path(void *copy, const char *path, const void **contents, size_t *bytes,
                                 neap_error *why)
{
    (void)why;
    *bytes = (size_t)snprintf(copy, MAX_PATH, "%s", path);
    *contents = copy;
    return NEAP_OK;
}

/* A host that looks for ".." at the start must not be passed by a backslash. */
static void a_hosts_reader_sees_tidy_paths(void)
{
    static const char *const cases[][2] = {{"mods\\..\\..\\secret", "../secret"},
                                           {"C:\\a\\..\\..\\.\\b", "C:/b"},
                                           {"\\\\server\\share\\..\\b", "//server/share/b"}};
    char seen[MAX_PATH];
    neap_reader reader = {sizeof reader, seen, lend_the_path};
    neap_context_options options = {sizeof options, .reader = &reader};
    neap_context *own = NULL;
    EXPECT_OK(neap_context_create(&options, &own, &error));
    for (size_t i = 0; i < ARRAYSIZE(cases); i++) {
        void *contents = NULL;
        size_t bytes = 0;
        EXPECT_OK(neap_file_read(own, cases[i][0], &contents, &bytes, &error));
        EXPECT(strcmp(contents, cases[i][1]) == 0);
        neap_free(contents);
    }
    neap_context_release(own);
}

const test file_tests[] = {TEST(paths_are_utf8_and_contents_binary),
                           TEST(every_spelling_names_the_same_file),
                           TEST(a_long_path_comes_from_a_variable),
                           TEST(tuning_lies_with_the_users_caches),
                           TEST(a_file_changes_only_when_it_is_finished),
                           TEST(a_killed_writer_leaves_nothing),
                           TEST(a_held_file_is_awaited_and_else_kept),
                           TEST(what_is_no_plain_file_is_left_alone),
                           TEST(offsets_pass_32_bits),
                           TEST(a_hosts_reader_sees_tidy_paths),
                           {0}};
