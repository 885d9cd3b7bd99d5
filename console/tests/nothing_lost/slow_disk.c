/* Preloaded into the collector, this is a slow disk that keeps only what was synced.
 *
 * Each sync copies a file's bytes, or a folder's lines of "KIND INODE NAME", to $DISK/INODE. */

#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYNC_MICROSECONDS 20000
#define PATH_BYTES 4096

static void copy_names(const char *path, FILE *copy) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (entry->d_name[0] == '.') continue;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) != 0) continue;
        char kind = S_ISDIR(status.st_mode) ? 'd' : 'f';
        fprintf(copy, "%c %lu %s\n", kind, (unsigned long)status.st_ino, entry->d_name);
    }
    closedir(folder);
}

static void copy_bytes(const char *path, FILE *copy) {
    FILE *file = fopen(path, "r");
    if (!file) return;
    for (int byte; (byte = getc(file)) != EOF;) putc(byte, copy);
    fclose(file);
}

static int keep(const char *path, const struct stat *status, int flag, struct FTW *walk) {
    (void)flag, (void)walk;
    unsigned long inode = status->st_ino;
    char draft[PATH_BYTES], kept[PATH_BYTES], pin[PATH_BYTES];
    snprintf(draft, PATH_BYTES, "%s/draft-%d", getenv("DISK"), gettid());
    snprintf(kept, PATH_BYTES, "%s/%lu", getenv("DISK"), inode);
    snprintf(pin, PATH_BYTES, "%s/pin-%lu", getenv("DISK"), inode);

    FILE *copy = fopen(draft, "w");
    if (S_ISDIR(status->st_mode)) {
        copy_names(path, copy);
    } else {
        /* A second name keeps the inode's number from going to another file. */
        linkat(AT_FDCWD, path, AT_FDCWD, pin, AT_SYMLINK_FOLLOW);
        copy_bytes(path, copy);
    }
    fclose(copy);
    return rename(draft, kept);
}

int fsync(int descriptor) {
    char path[PATH_BYTES];
    struct stat status;
    snprintf(path, PATH_BYTES, "/proc/self/fd/%d", descriptor);
    fstat(descriptor, &status);
    usleep(SYNC_MICROSECONDS);
    return keep(path, &status, 0, NULL);
}

int fdatasync(int descriptor) { return fsync(descriptor); }

int syncfs(int descriptor) {
    (void)descriptor;
    usleep(SYNC_MICROSECONDS);
    return nftw(getenv("TACIT_LAB"), keep, 8, 0);
}
