package lab

import (
	"os"
	"os/exec"
	"testing"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// SeemOnline gives the lab a network cable until the test ends, for pages that ask navigator.onLine. Both of its ends
// are inside the lab. Call it before a browser starts, since one drops its connections when the interfaces change.
func SeemOnline(t testing.TB) {
	t.Helper()
	requireLab(t)
	const near, far = "cable0", "cable1"
	cable := &netlink.Veth{LinkAttrs: netlink.LinkAttrs{Name: near}, PeerName: far}
	Check(t, netlink.LinkAdd(cable))
	t.Cleanup(func() { Check(t, netlink.LinkDel(cable)) })
	for _, name := range []string{near, far} {
		// An IPv6 address would appear by itself a moment later.
		Check(t, os.WriteFile("/proc/sys/net/ipv6/conf/"+name+"/disable_ipv6", []byte("1"), 0))
		end, err := netlink.LinkByName(name)
		Check(t, err)
		address, err := netlink.ParseAddr(PrivateIP().String() + "/32")
		Check(t, err)
		Check(t, netlink.AddrAdd(end, address))
		Check(t, netlink.LinkSetUp(end))
	}
}

// EndWithChildren makes all that a [Command] starts end with it.
func EndWithChildren(cmd *exec.Cmd) { cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWPID }
