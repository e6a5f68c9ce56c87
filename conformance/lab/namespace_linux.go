package lab

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

func isolate(cmd *exec.Cmd) error {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		// Keep the user's own id: servers that believe they are root try to become someone else.
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SYS_ADMIN}
	}
	cmd.SysProcAttr = attr
	return nil
}

// enter furnishes the new namespaces.
func enter(scratch string) error {
	lo, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	if lo.Attrs().RawFlags&unix.IFF_UP != 0 {
		return errors.New("the network is not new: unset " + scratchVariable)
	}
	if err := netlink.LinkSetUp(lo); err != nil {
		return err
	}
	// Resolvers ask only for the families in which the machine has an address.
	for _, ip := range []netip.Addr{exampleAddress, PublicIPv6()} {
		if err := addAddress(ip, true); err != nil {
			return err
		}
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	for name, content := range map[string]string{
		"resolv.conf": "nameserver " + dnsAddress + "\n",
		"hosts":       "127.0.0.1 localhost\n::1 localhost\n",
		// Other modules ask a daemon outside the namespace.
		"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
	} {
		file := filepath.Join(scratch, name)
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			return err
		}
		if err := unix.Mount(file, "/etc/"+name, "", unix.MS_BIND, ""); err != nil {
			return fmt.Errorf("replacing /etc/%s: %w", name, err)
		}
	}
	return nil
}

// addAddress makes ip local. Only a listed address shows on the interface.
func addAddress(ip netip.Addr, listed bool) error {
	lo, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	address, err := netlink.ParseAddr(netip.PrefixFrom(ip, ip.BitLen()).String())
	if err != nil {
		return err
	}
	address.Flags = unix.IFA_F_NODAD
	if listed {
		if err := netlink.AddrReplace(lo, address); err != nil {
			return err
		}
	}
	// The kernel adds an IPv6 address's route a moment later, too late for a prompt dial.
	return netlink.RouteReplace(&netlink.Route{
		LinkIndex: lo.Attrs().Index, Dst: address.IPNet,
		Table: unix.RT_TABLE_LOCAL, Type: unix.RTN_LOCAL, Scope: netlink.SCOPE_HOST,
	})
}

// endWithTest keeps a child from outliving a test binary that is killed.
func endWithTest(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
}

// leaveTerminal keeps a child from asking questions at the developer's own terminal.
func leaveTerminal(cmd *exec.Cmd) { cmd.SysProcAttr.Setsid = true }
