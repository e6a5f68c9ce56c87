package lab

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const proxyPort = "3128"

// Proxy is a real proxy server on a private address of its own. It stops when the test ends.
type Proxy struct {
	// HostPort is where it listens, and URL how a user would name it, with any login.
	HostPort, URL string

	ip     netip.Addr
	folder string
}

// Tinyproxy starts an HTTP proxy that tunnels to any port. login may be nil.
func Tinyproxy(t testing.TB, login *url.Userinfo) *Proxy {
	t.Helper()
	p := newProxy(t, "http", login)
	config := fmt.Sprintf("Listen %s\nPort %s\nLogLevel Connect\nTimeout 600\n", p.ip, proxyPort)
	if password, ok := login.Password(); ok {
		config += fmt.Sprintf("BasicAuth %s %s\n", login.Username(), password)
	}
	p.start(t, "tinyproxy", "-d", "-c", p.write(t, "config", config))
	return p
}

// Squid starts an HTTP proxy that, like a company's, tunnels to port 443 only. login may be nil.
func Squid(t testing.TB, login *url.Userinfo) *Proxy {
	t.Helper()
	p := newProxy(t, "http", login)
	var signIn []string
	if password, ok := login.Password(); ok {
		// Squid gives its helper both parts percent-encoded.
		signIn = p.signIn(t, "basic",
			fmt.Sprintf(`while read -r line; do [ "$line" = '%s %s' ] && echo OK || echo ERR; done`,
				url.PathEscape(login.Username()), url.PathEscape(password)))
	}
	p.startSquid(t, signIn)
	return p
}

func (p *Proxy) startSquid(t testing.TB, signIn []string) {
	t.Helper()
	config := slices.Concat([]string{
		"http_port " + p.HostPort, "visible_hostname squid.test", "pid_filename none", "pinger_enable off",
		"cache deny all", "cache_mem 0", "max_filedescriptors 1024", "cache_log /dev/null", "access_log none",
		"acl secure port 443", "http_access deny CONNECT !secure",
	}, signIn, []string{"http_access allow all\n"})
	// The service name keeps apart the shared memory of several squids.
	service := "lab" + strings.TrimPrefix(filepath.Base(p.folder), "proxy")
	t.Cleanup(func() {
		segments, _ := filepath.Glob("/dev/shm/" + service + "-*")
		for _, segment := range segments {
			Check(t, os.Remove(segment))
		}
	})
	p.start(t, "squid", "-N", "-d1", "-n", service, "-f", p.write(t, "config", strings.Join(config, "\n")))
}

// Microsocks starts a SOCKS5 proxy. login may be nil.
func Microsocks(t testing.TB, login *url.Userinfo) *Proxy {
	t.Helper()
	p := newProxy(t, "socks5", login)
	args := []string{"-i", p.ip.String(), "-p", proxyPort}
	if password, ok := login.Password(); ok {
		args = append(args, "-u", login.Username(), "-P", password)
	}
	p.start(t, "microsocks", args...)
	return p
}

// Log returns what the proxy has printed. Tinyproxy prints each request as it arrives, and
// microsocks each connection that it makes.
func (p *Proxy) Log(t testing.TB) string {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(p.folder, "log"))
	Check(t, err)
	return string(log)
}

func newProxy(t testing.TB, scheme string, login *url.Userinfo) *Proxy {
	t.Helper()
	// Not t.TempDir, which squid cannot enter once it has given up root.
	folder, err := os.MkdirTemp("", "proxy")
	Check(t, err)
	t.Cleanup(func() { Check(t, os.RemoveAll(folder)) })
	Check(t, os.Chmod(folder, 0o755))
	p := &Proxy{ip: PrivateIP(), folder: folder}
	Own(t, p.ip)
	p.HostPort = net.JoinHostPort(p.ip.String(), proxyPort)
	p.URL = (&url.URL{Scheme: scheme, User: login, Host: p.HostPort}).String()
	return p
}

func (p *Proxy) write(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(p.folder, name)
	Check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (p *Proxy) start(t testing.TB, program string, args ...string) {
	t.Helper()
	cmd := Command(t, Need(t, program), args...)
	log, err := os.Create(filepath.Join(p.folder, "log"))
	Check(t, err)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.folder, log, log
	Check(t, cmd.Start())
	Check(t, log.Close())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("%s printed:\n%.3000s", program, p.Log(t))
		}
	})
	Eventually(t, program+" to listen", func() bool {
		conn, err := net.Dial("tcp", p.HostPort)
		return err == nil && conn.Close() == nil
	})
}
