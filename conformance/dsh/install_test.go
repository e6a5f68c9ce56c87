//go:build linux

package dsh

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

// hostName gives each test names of its own in the lab's one DNS server.
func hostName(t *testing.T, label string) string {
	return label + "." + strings.ToLower(strings.ReplaceAll(t.Name(), "/", ".")) + ".test"
}

// wantWorkingAirlock checks a turn in which the model is offered the tools, reads a page and is refused another.
func wantWorkingAirlock(t *testing.T, r *run) {
	t.Helper()
	public, private := hostName(t, "public"), hostName(t, "private")
	lab.NewSite(t, public, lab.Page("text/html", "<script>track()</script><h1>Tides</h1><p>High water is at <b>noon</b>.</p>"))
	address := lab.PrivateIP()
	lab.Resolve(t, private, address)
	lab.Tripwire(t, address, 443)

	shim := r.profile.home.Serve(t, nil)
	listed, err := shim.ListTools(t.Context(), nil)
	lab.Check(t, err)
	want := []string{"web_search"}
	for _, tool := range listed.Tools {
		want = append(want, tool.Name)
	}
	offered := r.request(t).toolNames()
	for _, name := range want {
		if !slices.Contains(offered, name) {
			t.Errorf("the model is not offered %s, only %v", name, offered)
		}
	}
	guidance := shim.InitializeResult().Instructions
	if guidance == "" || !strings.Contains(r.request(t).systemPrompt(), strings.TrimSpace(guidance)) {
		t.Errorf("the system prompt lacks the guidance %q", guidance)
	}

	page := r.call(t, webFetch("https://"+public+"/"))
	lab.Contains(t, page, "HTTP 200", "Tides", "High water is at **noon**.")
	lab.Lacks(t, page, "track()")

	refused := webFetch("https://" + private + "/")
	refusal := shim.Call(t, refused.tool, refused.args)
	refusal.Fails(t, "WEB_PRIVATE_ADDRESS_BLOCKED")
	lab.Contains(t, r.call(t, refused), refusal.Text)
	lab.Lacks(t, r.output(t), "dsh-airlock")
}

func inBothProfiles(t *testing.T, install func(*testing.T, *profile)) {
	t.Run("headless", func(t *testing.T) {
		p := newProfile(t, "headless")
		install(t, p)
		r := p.headless(t)
		wantWorkingAirlock(t, r)
		r.finish(t)
	})
	t.Run("web", func(t *testing.T) {
		p := newProfile(t, "web")
		install(t, p)
		ui := p.web(t, "standard")
		wantWorkingAirlock(t, ui.run)
		ui.finish(t)
	})
}

func TestTarball(t *testing.T) {
	t.Parallel()
	inBothProfiles(t, func(t *testing.T, p *profile) { p.mustAdd(t, tarball(t)) })
}

func TestRemove(t *testing.T) {
	t.Parallel()
	p := installed(t, "headless")
	if output, err := p.manage(t, "remove", "dsh-airlock"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	r := p.headless(t)
	lab.Lacks(t, strings.Join(r.request(t).toolNames(), " "), "net_fetch")
	r.finish(t)
}

func TestPackageIsNamedForTheVersionOfItsBinary(t *testing.T) {
	t.Parallel()
	version := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(tarball(t)), "dsh-airlock-"), ".tgz")
	if got := lab.NewHome(t, nil).Serve(t, nil).InitializeResult().ServerInfo.Version; got != version {
		t.Errorf("host/dsh/package.json says %s, the binary %s", version, got)
	}
}

var allowBuildsAdvice = regexp.MustCompile(`allowBuilds:\n +dsh-airlock@.*: true\n`)

func TestGitURL(t *testing.T) {
	t.Parallel()
	spec := "git+file://" + repositoryOfWorkTree(t) + "#path:/host/dsh"
	inBothProfiles(t, func(t *testing.T, p *profile) {
		// The steps of docs/dsh.md: pnpm refuses to build, and prints the lines that let it.
		output, err := p.add(t, spec)
		advice := allowBuildsAdvice.FindString(output)
		if err == nil || advice == "" {
			t.Fatalf("want a refusal that names the key to allow, got %v:\n%s", err, output)
		}
		workspace, err := os.ReadFile(p.path("pnpm-workspace.yaml"))
		lab.Check(t, err)
		lab.Check(t, os.WriteFile(p.path("pnpm-workspace.yaml"), append(workspace, advice...), 0o600))
		p.mustAdd(t, spec)
	})
}

// repositoryOfWorkTree commits the sources as they are now, edits included, to a new repository.
func repositoryOfWorkTree(t *testing.T) string {
	t.Helper()
	repository, root := filepath.Join(t.TempDir(), "airlock.git"), lab.Root(t)
	for _, args := range [][]string{
		{"init", "--bare", repository},
		{"--git-dir", repository, "--work-tree", root, "add", "."},
		{"--git-dir", repository, "--work-tree", root, "-c", "user.name=test", "-c", "user.email=test@airlock.test", "commit", "-m", "Test"},
	} {
		cmd := lab.Command(t, lab.Need(t, "git"), args...)
		cmd.Dir = root
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, output)
		}
	}
	return repository
}
