package wire_test

import (
	"testing"

	"github.com/vishvananda/netlink"

	"airlock/conformance/lab"
)

// seemOnline makes the lab's cable the default route too, since WebRTC uses no other interface.
func seemOnline(t *testing.T) {
	t.Helper()
	lab.SeemOnline(t)
	cable, err := netlink.LinkByName("cable0")
	lab.Check(t, err)
	addresses, err := netlink.AddrList(cable, netlink.FAMILY_V4)
	lab.Check(t, err)
	lab.Check(t, netlink.RouteAdd(&netlink.Route{LinkIndex: cable.Attrs().Index, Gw: addresses[0].IP}))
}
