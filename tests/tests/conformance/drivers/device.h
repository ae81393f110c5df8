/* What the C and C++ followers have of a device: HTTP on loopback, and files whose writes can fail. */
#define _POSIX_C_SOURCE 200809L
#include <arpa/inet.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "datac.h"

#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif

static char device_bytes[1 << 16], device_text[256];
static const char *store_folder, *port;
static int writes_left;

static size_t load(const char* folder, const char* name, char* into, size_t room) {
    char path[512];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE* file = fopen(path, "rb");
    const size_t size = file ? fread(into, 1, room - 1, file) : 0;
    into[size] = 0;
    if (file) fclose(file);
    return size;
}

static DatacOutcome fetch(const DatacRequest* request, DatacAnswer* answer) {
    struct sockaddr_in host;
    memset(&host, 0, sizeof host);
    host.sin_family = AF_INET;
    host.sin_port = htons((uint16_t)atoi(port));
    host.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    const int stream = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(stream, (struct sockaddr*)&host, sizeof host) != 0) abort();
    dprintf(stream, "GET /live/%s HTTP/1.0\r\nIf-None-Match: %s\r\n\r\n", request->name,
            *request->validator ? request->validator : "none");
    const size_t size = (size_t)recv(stream, device_bytes, sizeof device_bytes, MSG_WAITALL);
    close(stream);
    const int status = atoi(device_bytes + 9);
    if (status != 200) return status == 304 ? DATAC_NOT_MODIFIED : DATAC_ABSENT;
    const char* body = strstr(device_bytes, "\r\n\r\n") + 4;
    sscanf(strstr(device_bytes, "ETag: "), "ETag: %255s", device_text);
    answer->bytes = body;
    answer->size = size - (size_t)(body - device_bytes);
    return DATAC_DONE;
}

static DatacOutcome change(const DatacRequest* request) {
    char path[512];
    snprintf(path, sizeof path, "%s/%s", store_folder, request->name);
    if (writes_left-- <= 0) return strcpy(device_text, "the disk is full"), DATAC_FAILED;
    if (request->action == DATAC_REMOVE) return remove(path) == 0 ? DATAC_DONE : DATAC_FAILED;
    FILE* file = fopen(path, "wb");
    fwrite(request->bytes, 1, request->size, file);
    return fclose(file) == 0 ? DATAC_DONE : DATAC_FAILED;
}

static DatacAnswer serve(const DatacRequest* request) {
    DatacAnswer answer = {DATAC_DONE, device_bytes, 0, device_text, NULL, NULL};
    const DatacAction action = request->action;
    device_text[0] = 0;
    if (action == DATAC_FETCH) answer.outcome = fetch(request, &answer);
    if (action == DATAC_REPLACE || action == DATAC_REMOVE) answer.outcome = change(request);
    if (action == DATAC_READ_SHIPPED || action == DATAC_READ_STORED) {
        answer.size = load(action == DATAC_READ_STORED ? store_folder : "v0", request->name, device_bytes,
                           sizeof device_bytes);
        answer.outcome = answer.size ? DATAC_DONE : DATAC_ABSENT;
    }
    if (action == DATAC_LIST_STORED) {
        DIR* folder = opendir(store_folder);
        for (struct dirent* entry; (entry = readdir(folder));) {
            answer.size += (size_t)sprintf(device_bytes + answer.size, "%s\n", entry->d_name);
        }
        closedir(folder);
    }
    return answer;
}
