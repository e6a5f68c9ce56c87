package egress

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"

	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

// OpenScript starts the download of a proxy script, directly, and follows its redirects. The user chose it, so it
// may lie on their own network. audit is as [Rules.Audit].
func (n *Network) OpenScript(ctx context.Context, u *weburl.URL, userAgent string, audit Audit) (io.ReadCloser, error) {
	const maxRedirects, maxURLLength = 5, 8 << 10
	for range maxRedirects + 1 {
		private := []policy.Exception{{HostPort: u.HostPort()}}
		rules := Rules{Audit: audit, Policy: policy.Policy{
			MaxURLLength: maxURLLength, AllowHosts: []string{u.Name()}, Private: private,
		}}
		if err := rules.audit("proxy", "load-script", u.Origin(), "users-script"); err != nil {
			return nil, err
		}
		path, err := n.Find(ctx, &rules, u)
		if err != nil {
			return nil, err
		}
		request := &http.Request{Method: http.MethodGet, Header: http.Header{"User-Agent": {userAgent}}}
		response, err := n.RoundTrip(path, request.WithContext(ctx))
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusOK {
			return response.Body, nil
		}
		response.Body.Close()
		location := response.Header.Get("Location")
		if response.StatusCode/100 != 3 || location == "" {
			return nil, fault.New(fault.ProxyFailed, "status",
				"its server answered with status %d", response.StatusCode)
		}
		next, err := u.Join(location)
		if err != nil || u.Scheme == "https" && next.Scheme != "https" {
			return nil, fault.New(fault.ProxyFailed, "redirect", "it redirects to an invalid or less secure URL")
		}
		u = next
	}
	return nil, fault.New(fault.ProxyFailed, "redirect", "it redirects more than %d times", maxRedirects)
}

// MachineAddresses returns this machine's addresses for a script's myIpAddress: first the one of its default route,
// since a machine with Docker, WSL or a VPN has several.
func MachineAddresses() []netip.Addr {
	var addresses []netip.Addr
	// Connecting a UDP socket only consults the routing table: nothing is sent. The address is RFC 5737's.
	if conn, err := net.Dial("udp4", "192.0.2.1:9"); err == nil {
		addresses = append(addresses, conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap())
		conn.Close()
	}
	listed, _ := net.InterfaceAddrs() // with none, a script is told 127.0.0.1
	for _, entry := range listed {
		prefix, err := netip.ParsePrefix(entry.String())
		if err == nil && prefix.Addr().IsGlobalUnicast() && !slices.Contains(addresses, prefix.Addr()) {
			addresses = append(addresses, prefix.Addr())
		}
	}
	return addresses
}
