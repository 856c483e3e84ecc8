#include "proto/wire/pem.h"

#include <glib.h>
#include <string.h>

char *pem_read(const char *path, ErrorCode code, Error *error)
{
    g_autoptr(GError) failure = NULL;
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, &failure))
        error_set(error, code, "%s", failure->message);
    return text;
}

static bool uses_edwards_curve(const char *text)
{
    /* The object identifiers 1.3.101.112 and 1.3.101.113, in DER. */
    static const char ed25519[] = "\x06\x03\x2b\x65\x70", ed448[] = "\x06\x03\x2b\x65\x71";
    /* The dashes cut a block into its label, its body, its closing label and what follows it. */
    g_auto(GStrv) parts = g_strsplit(text, "-----", -1);
    for (size_t i = 0; parts[i] && parts[i + 1]; i++) {
        if (!g_str_has_prefix(parts[i], "BEGIN "))
            continue;
        size_t size = 0;
        g_autofree guchar *der = g_base64_decode(parts[i + 1], &size);
        if (memmem(der, size, ed25519, strlen(ed25519)) || memmem(der, size, ed448, strlen(ed448)))
            return true;
    }
    return false;
}

const char *pem_fault(const char *text, const char *otherwise)
{
    if (!strstr(text, "-----BEGIN "))
        return "it is not in the PEM format";
    if (strstr(text, "ENCRYPTED"))
        return "the key is encrypted";
    if (uses_edwards_curve(text))
        return "the TLS library takes no Ed25519 or Ed448 key or signature; use ECDSA (P-256) or "
               "RSA";
    return otherwise;
}
