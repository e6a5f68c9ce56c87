package apps_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

var rabbitMQ = app{
	name: "rabbitmq", heavy: true, start: startRabbitMQ, page: "/", title: "RabbitMQ",
	signIn: signInForm{signedIn: func(r rig.Request) bool { return r.Route == "GET /api/overview" }},
}

var rabbitSignIn = http.Header{
	"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))},
}

func TestJobsInRabbitMQ(t *testing.T) {
	v := rabbitMQ.visit(t)

	t.Run("look one up, and list all", func(t *testing.T) {
		n := v.newcomer(t)
		n.open()
		n.act(object{"find": jobRecord(77)}, n.on("click", `link "Queues`))
		n.act(nil, n.on("click", `link "`+jobRecord(77)))
		n.act(nil, n.on("click", `heading "Bindings`))
		lab.Contains(t, n.last, jobShelf(77))
		n.report("the lookup")

		list, detail := n.told(`(GET \S*queues) `), n.told(`(GET \S*bindings)\b`)
		n.call("web_playbook_get", rig.Target(v.origin, detail))
		key := n.told(`"(routing\w+)":`)
		n.list(key,
			object{"as": "all", "endpoint": list, "paginate": true},
			object{
				"forEach": "all", "endpoint": detail, "params": object{n.told(`\{(\w+)\}/bindings`): "{{item.name}}"},
				"where": object{key: object{"contains": "shelf"}}, "select": "[]", "fields": []string{"item.name", key},
			})
	})

	t.Run("add one, and then another", func(t *testing.T) {
		n := v.newcomer(t)
		n.open()
		n.act(nil, n.on("click", `link "Queues`))
		n.act(nil, n.on("click", `heading "Add a new queue"`))
		n.act(allowWrite, n.typeInto(`textbox "Name"`, "payroll"), n.on("click", `button "Add queue"`))
		n.withinTheBudgetOfAWrite()
		n.again("payroll", "工资")
		lab.Contains(t, v.queue(t, "payroll"), "payroll classic true")
		lab.Equal(t, "the second queue", v.queue(t, "工资"), strings.Replace(v.queue(t, "payroll"), "payroll", "工资", 1))
	})
	v.agent.KeptSecret(t, v.credentials()...)
}

func startRabbitMQ(t *testing.T) *server {
	const port = 15672
	caches, err := os.UserCacheDir()
	lab.Check(t, err)
	programs, home := filepath.Join(caches, "airlock-dev", "rabbitmq", "bin"), t.TempDir()
	if _, err := os.Stat(programs); err != nil {
		lab.Missing(t, "conformance/apps/install to have run")
	}
	// Erlang's port mapper would otherwise start by itself, and outlive the test.
	lab.Check(t, lab.Command(t, filepath.Join(programs, "epmd"), "-address", "127.0.0.1").Start())
	config := fmt.Sprintf("listeners.tcp = none\nmanagement.tcp.ip = 127.0.0.1\nmanagement.tcp.port = %s\n"+
		"default_user = %s\ndefault_pass = %s\ndisk_free_limit.absolute = 1MB\n", realapp.InnerPort(port), user, password)
	cmd := lab.Command(t, filepath.Join(programs, "rabbitmq-server"))
	cmd.Env = append(os.Environ(), "PATH="+programs+":"+os.Getenv("PATH"), "HOME="+home,
		"RABBITMQ_NODENAME=rabbit@localhost", "RABBITMQ_DIST_PORT=35672", "RABBITMQ_MNESIA_BASE="+home,
		"RABBITMQ_LOG_BASE="+home,
		// The script then becomes the server, and +Bd lets an interrupt end it.
		"RUNNING_UNDER_SYSTEMD=true", "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+Bd -start_epmd false +sbwt none",
		"RABBITMQ_CONFIG_FILE="+lab.WriteFile(t, "rabbitmq.conf", config),
		"RABBITMQ_ENABLED_PLUGINS_FILE="+lab.WriteFile(t, "plugins", "[rabbitmq_management]."))
	s := serve(t, port, cmd)
	for i := 1; i <= jobRecords; i++ {
		queue := url.PathEscape(jobRecord(i))
		s.ask(t, "PUT /api/queues/%2F/"+queue, rabbitSignIn, object{"durable": true}, nil)
		// Only a queue's own page shows its binding.
		s.ask(t, "POST /api/bindings/%2F/e/amq.direct/q/"+queue, rabbitSignIn, object{"routing_key": jobShelf(i)}, nil)
	}
	return s
}

// queue returns what defines a queue.
func (s *server) queue(t *testing.T, name string) string {
	var queue object
	s.ask(t, "GET /api/queues/%2F/"+url.PathEscape(name), rabbitSignIn, nil, &queue)
	return fmt.Sprint(queue["name"], " ", queue["type"], " ", queue["durable"], " ", queue["auto_delete"], " ",
		queue["arguments"])
}
