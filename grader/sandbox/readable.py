"""The files of the system that any process may read, because they hold nothing private."""

SYSTEM_FILES = (
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache",
    "/etc/localtime", "/usr/share/zoneinfo", "/dev/urandom", "/dev/random", "/dev/zero",
    "/usr/share/fonts", "/usr/local/share/fonts",
    # The standard library reads these, and they hold nothing private.
    "/etc/mime.types", "/etc/httpd/mime.types", "/etc/httpd/conf/mime.types",
    "/etc/apache/mime.types", "/etc/apache2/mime.types", "/usr/local/etc/mime.types",
    "/etc/os-release", "/etc/timezone", "/etc/services", "/etc/protocols", "/usr/share/locale",
    "/usr/share/dict", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu",
)  # fmt: skip
