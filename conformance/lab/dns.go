package lab

import (
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

const dnsAddress = "127.0.0.53"

// Query is one question to the lab's DNS server.
type Query struct {
	// Name is in lower case, without the final dot.
	Name string
	// IPv6 is set for AAAA. Answers of the other family are left out.
	IPv6 bool
}

// zone maps a name, or "*", to its func(Query) []netip.Addr.
var zone sync.Map

// Resolve makes name resolve to these addresses until the test ends.
func Resolve(t testing.TB, name string, ips ...netip.Addr) {
	t.Helper()
	ResolveFunc(t, name, func(Query) []netip.Addr { return ips })
}

// ResolveFunc scripts a name until the test ends. answer runs concurrently and may block; nil from
// it means no such name. The name "*" stands for all that have no entry, so it is not for parallel
// tests. Without it, example.com has a public address and other names do not exist.
func ResolveFunc(t testing.TB, name string, answer func(Query) []netip.Addr) {
	t.Helper()
	requireLab(t)
	if _, taken := zone.LoadOrStore(name, answer); taken {
		t.Fatalf("%s already resolves", name)
	}
	t.Cleanup(func() { zone.Delete(name) })
}

func lookUp(query Query) []netip.Addr {
	for _, key := range []string{query.Name, "*"} {
		entry, _ := zone.Load(key)
		if answer, ok := entry.(func(Query) []netip.Addr); ok {
			return answer(query)
		}
	}
	if query.Name == "example.com" {
		return []netip.Addr{exampleAddress}
	}
	return nil
}

func serveDNS() error {
	conn, err := net.ListenPacket("udp", dnsAddress+":53")
	if err != nil {
		return err
	}
	go func() {
		for {
			packet := make([]byte, 1500)
			n, client, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			go func() {
				if reply, err := replyTo(packet[:n]); err == nil {
					_, _ = conn.WriteTo(reply, client) // The client asks again.
				}
			}()
		}
	}()
	return nil
}

func replyTo(packet []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(packet)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	wantsIPv6 := question.Type == dnsmessage.TypeAAAA
	if !wantsIPv6 && question.Type != dnsmessage.TypeA {
		return reply.Pack()
	}
	ips := lookUp(Query{Name: strings.ToLower(strings.TrimSuffix(question.Name.String(), ".")), IPv6: wantsIPv6})
	if ips == nil {
		reply.RCode = dnsmessage.RCodeNameError
	}
	for _, ip := range ips {
		record := dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}}
		switch {
		case ip.Is6() != wantsIPv6:
			continue
		case wantsIPv6:
			record.Body = &dnsmessage.AAAAResource{AAAA: ip.As16()}
		default:
			record.Body = &dnsmessage.AResource{A: ip.As4()}
		}
		reply.Answers = append(reply.Answers, record)
	}
	return reply.Pack()
}
