package wire_test

import (
	"testing"

	"github.com/vishvananda/netlink"

	"airlock/conformance/lab"
)

// seemOnline adds a cable with both ends in the lab. With loopback alone Chromium thinks that it is offline, and
// sends nothing in the background.
func seemOnline(t *testing.T) {
	t.Helper()
	cable := &netlink.Veth{LinkAttrs: netlink.LinkAttrs{Name: "wire0"}, PeerName: "wire1"}
	lab.Check(t, netlink.LinkAdd(cable))
	t.Cleanup(func() { _ = netlink.LinkDel(cable) })
	peer, err := netlink.LinkByName(cable.PeerName)
	lab.Check(t, err)
	address, err := netlink.ParseAddr(lab.PrivateIP().String() + "/32")
	lab.Check(t, err)
	lab.Check(t, netlink.AddrAdd(cable, address))
	lab.Check(t, netlink.LinkSetUp(peer))
	lab.Check(t, netlink.LinkSetUp(cable))
	// WebRTC uses only the interface of the default route.
	lab.Check(t, netlink.RouteAdd(&netlink.Route{LinkIndex: cable.Index, Gw: address.IP}))
}
