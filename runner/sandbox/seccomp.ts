import os from "node:os";

const { EPERM, ENOSYS, EAFNOSUPPORT, EPROTONOSUPPORT } = os.constants.errno;

/** Namespaces and mounts stay open, because Codex builds its own sandbox from them. */
const REFUSED = [
  // Parts of the kernel that no namespace divides, or that are often the way into it.
  "add_key keyctl request_key bpf perf_event_open userfaultfd fanotify_init lookup_dcookie",
  "open_by_handle_at modify_ldt vm86 vm86old uselib _sysctl sysfs ustat nfsservctl",
  // The machine's own business.
  "init_module finit_module delete_module create_module query_module get_kernel_syms kexec_load kexec_file_load",
  "reboot swapon swapoff acct syslog quotactl quotactl_fd iopl ioperm vhangup settimeofday clock_settime",
  "pciconfig_read pciconfig_write pciconfig_iobase migrate_pages move_pages",
].flatMap((line) => line.split(" "));

/** Programs do without these when the kernel seems to lack them. */
const ABSENT = ["io_uring_setup", "io_uring_enter", "io_uring_register"];

const FAMILY = { unix: 1, inet: 2, inet6: 10, netlink: 16 };
/** The packet filter and IPsec, which a nested user namespace would otherwise open to the tenant. */
const REFUSED_NETLINK = { xfrm: 6, netfilter: 12 };

type Comparison = { index: number; op: string; value: number; valueTwo?: number };
type Rule = { names: string[]; action: string; errnoRet: number; args: Comparison[] };

function refuse(names: string[], errnoRet: number, ...args: Comparison[]): Rule {
  return { names, action: "SCMP_ACT_ERRNO", errnoRet, args };
}

const family = (op: "EQ" | "GT", value: number): Comparison => ({ index: 0, op: `SCMP_CMP_${op}`, value });
const otherLowFamilies = [...Array(FAMILY.netlink).keys()].filter((value) => !Object.values(FAMILY).includes(value));

/** It names no other architecture, so 32-bit calls, which could pass the rules on arguments, end their process. */
export const SECCOMP = {
  defaultAction: "SCMP_ACT_ALLOW",
  syscalls: [
    refuse(REFUSED, EPERM),
    refuse(ABSENT, ENOSYS),
    // Among the other families is vsock, which leads out of a network namespace to a virtual machine's host.
    refuse(["socket", "socketpair"], EAFNOSUPPORT, family("GT", FAMILY.netlink)),
    ...otherLowFamilies.map((value) => refuse(["socket", "socketpair"], EAFNOSUPPORT, family("EQ", value))),
    ...Object.values(REFUSED_NETLINK).map((protocol) =>
      refuse(["socket"], EPROTONOSUPPORT, family("EQ", FAMILY.netlink), {
        index: 2,
        op: "SCMP_CMP_MASKED_EQ",
        value: 0xffff_ffff,
        valueTwo: protocol,
      }),
    ),
  ],
};
