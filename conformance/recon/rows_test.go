package recon_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func (a *app) serves(route, contentType, body string) {
	a.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	})
}

func serveOrders(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.FormValue("page")) // Zero is the first.
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, `<table><tr><th>单号<th>客户`)
	for id := page*50 + 1; id <= page*50+50; id++ {
		fmt.Fprintf(w, `<tr><td><a href="/orders/%d">%[1]d</a><td>=客户 %[1]d`, id)
	}
	fmt.Fprint(w, `</table>`, []string{`<a href="?page=1">下一页</a>`, `<a href="?page=0">上一页</a>`}[page])
}

func TestRowsAsData(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "orders.test")
	a.HandleFunc("GET /orders", serveOrders)
	orders := object{"as": "orders", "url": "/orders", "extract": "rows", "paginate": true}
	flow := func(steps ...object) object { return object{"site": a.origin, "steps": steps} }
	get := func(address string, more ...object) object {
		return rig.With(object{"site": a.origin, "url": address}, more...)
	}

	t.Run("all pages are read, and each detail in order, up to four at a time", func(t *testing.T) {
		var open, most atomic.Int32
		a.HandleFunc("GET /orders/{id}", func(w http.ResponseWriter, r *http.Request) {
			now := open.Add(1)
			defer open.Add(-1)
			for seen := most.Load(); now > seen && !most.CompareAndSwap(seen, now); {
				seen = most.Load()
			}
			rig.Within(10*time.Second, func() bool { return most.Load() >= 4 })
			if r.PathValue("id") == "1" { // The first answer comes after later ones.
				rig.Within(10*time.Second, func() bool { return open.Load() == 1 })
			}
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprintf(w, `<dl><dt>Order<dd>%s</dl>`, r.PathValue("id"))
		})
		result := agent.Flow(t, a.origin, []object{orders, {"forEach": "orders", "url": "{{item.link}}", "extract": "fields"}})
		for i, order := range result.Column("Order") {
			lab.Equal(t, "the order", order, strconv.Itoa(i+1))
		}
		if result.Count != 100 || result.Truncated || most.Load() != 4 {
			t.Errorf("%d items (truncated: %t), at most %d at once", result.Count, result.Truncated, most.Load())
		}
		lab.Equal(t, "one page is truncated", agent.Flow(t, a.origin, []object{{"url": "/orders", "extract": "rows"}}).Truncated, true)
	})

	t.Run("the rows are saved for a spreadsheet", func(t *testing.T) {
		var result struct{ File struct{ Path string } }
		steps := rig.JSON(t, []object{rig.With(orders, object{"sort": "-单号", "fields": []string{"单号", "客户"}})})
		agent.Home.Run(t, "flow", a.origin, "--steps", steps, "--save", "csv", "--json").Want(t, 0).Decode(t, &result)
		content, err := os.ReadFile(result.File.Path)
		lab.Check(t, err)
		lab.Contains(t, "^"+string(content), "^\ufeff\"单号\",\"客户\"\r\n100,\"'=客户 100\"\r\n99,", "\r\n1,\"'=客户 1\"\r\n")
	})

	t.Run("a CSV gives all its rows, in the charset that is declared or given", func(t *testing.T) {
		file, err := simplifiedchinese.GB18030.NewEncoder().String("姓名,备注\r\n" + strings.Repeat("张伟,"+strings.Repeat("好", 45)+"\r\n", 120))
		lab.Check(t, err)
		a.serves("GET /declared.csv", "text/csv; charset=gb18030", file)
		a.serves("GET /bare.csv", "text/csv", file)
		bare := object{"url": "/bare.csv", "extract": "rows", "fields": []string{"姓名"}}
		agent.Call(t, "web_flow", flow(bare)).Fails(t, "INVALID_ARGS", "declares no charset")
		for _, more := range []object{{"url": "/declared.csv"}, {"charset": "gb18030"}} {
			lab.Equal(t, "the names", strings.Join(agent.Flow(t, a.origin, []object{rig.With(bare, more)}).Column("姓名"), ""), strings.Repeat("张伟", 120))
		}
		var part struct {
			Truncated  bool
			NextOffset int
		}
		agent.Call(t, "web_replay", get("/declared.csv")).Decode(t, &part)
		lab.Equal(t, "the text goes on", part.Truncated && part.NextOffset > 0, true)
	})

	t.Run("attachments are read like fetched documents", func(t *testing.T) {
		a.Handle("GET /files/", http.StripPrefix("/files/", http.FileServer(http.Dir(filepath.Join(lab.Root(t), "guest/modules/office/internal/office/testdata")))))
		text := agent.Call(t, "web_replay", get("/files/sales.xlsx")).OK(t).Text
		sheet := agent.Flow(t, a.origin, []object{{"url": "/files/sales.xlsx", "extract": "rows"}})
		if sheet.Count < 2 {
			t.Fatalf("the sheet gives %+v", sheet)
		}
		for _, file := range []string{"/files/sales.xls", "/files/sales.ods"} {
			other := agent.Flow(t, a.origin, []object{{"url": file, "extract": "rows"}})
			lab.Equal(t, file, rig.JSON(t, other.Items), rig.JSON(t, sheet.Items))
		}
		lab.Contains(t, agent.Call(t, "web_replay", get("/files/report.doc")).OK(t).Text, "1. Call the pilot")
		for column := range sheet.Items[0] {
			if column != "link" {
				lab.Contains(t, text, "| "+column+" |")
			}
		}
	})

	t.Run("JSON that is cut gives no wrong answer", func(t *testing.T) {
		a.serves("GET /points", "application/json", `{"points":[`+strings.Repeat("[1700000000,1.5],", 200_000)+`[1800000000,2.5]]}`)
		agent.Call(t, "web_replay", get("/points", object{"select": "points[-1]"})).Fails(t, "INVALID_ARGS", "only its start", "save")
	})

	t.Run("big ids and keys survive", func(t *testing.T) {
		a.serves("GET /things", "application/json", `{"things":{"a1":{"id":725600000000000123}}}`)
		items := agent.Flow(t, a.origin, []object{{"url": "/things", "select": "things.*"}}).Items
		lab.Equal(t, "the items", rig.JSON(t, items), `[{"id":"725600000000000123","key":"a1"}]`)
	})

	t.Run("GraphQL's errors are a failure", func(t *testing.T) {
		a.answer("GET /graphql", object{"errors": []string{"not found"}})
		agent.Call(t, "web_flow", flow(object{"url": "/graphql"})).Fails(t, "WEB_PROVIDER_ERROR", "not found")
	})

	t.Run("a field that one record lacks becomes optional, and one seen only as null exports validly", func(t *testing.T) {
		a.answer("GET /api/users/1", object{"id": 1, "phone": "1", "boss": nil})
		a.answer("GET /api/users/2", object{"id": 2, "boss": nil})
		agent.Recon(t, a.calling("/api/users/1"))
		lab.Lacks(t, agent.Replay(t, a.origin, "GET /api/users/{id}", object{"params": object{"id": 2}}).Text, "changed")
		lab.Contains(t, agent.Describe(t, a.origin, "GET /api/users/{id}"), `"phone?"`)
		exported := agent.Home.Run(t, "playbook", "export", a.origin).Want(t, 0).Stdout
		found := rig.OpenAPI(t, exported).Paths.Value("/api/users/{id}").Get.Responses.Status(http.StatusOK)
		boss := found.Value.Content.Get("application/json").Schema.Value.Properties["boss"].Value
		lab.Equal(t, "nullable without a type", boss.Nullable && boss.Type == nil, false)
		for _, value := range []any{nil, "Ann", 7.0} {
			lab.Check(t, boss.VisitJSON(value))
		}
	})

	t.Run("the question says that its list stopped at a limit", func(t *testing.T) {
		added := rig.Target(a.origin, "DELETE /orders/{id}", object{"add": true, "params": object{"id": 1}}, allowWrite)
		result, _ := agent.Approve(t, "web_replay", added)
		result.OK(t)
		remove := object{"forEach": "orders", "endpoint": "DELETE /orders/{id}", "params": object{"id": "{{item.单号}}"}}
		_, whole := agent.Approve(t, "web_flow", rig.With(flow(rig.With(orders, object{"where": object{"单号": object{"lt": 3}}}), remove), allowWrite))
		_, limited := agent.Approve(t, "web_flow", rig.With(flow(rig.With(orders, object{"limit": 2}), remove), allowWrite))
		lab.Lacks(t, whole, "incomplete")
		lab.Contains(t, limited, "incomplete")
	})

	const change = "PATCH /orders/{id}"
	closeFirst := func(count int) object {
		step := object{"forEach": "orders", "endpoint": change, "params": object{"id": "{{item.单号}}"}, "body": object{"state": "closed"}}
		return rig.With(flow(rig.With(orders, object{"limit": count}), step), allowWrite)
	}

	t.Run("a question on 42 writes says once what they share", func(t *testing.T) {
		added := object{"add": true, "params": object{"id": 100}, "body": object{"state": "closed"}}
		result, _ := agent.Approve(t, "web_replay", rig.Target(a.origin, change, added, allowWrite))
		result.OK(t)
		agent.Refuse(t, "web_flow", closeFirst(42)).Fails(t, "APPROVAL_DENIED")
		questions := agent.Session.Questions()
		question := questions[len(questions)-1]
		lab.Contains(t, question, "42 writes", " 1, 2, 3, ", ", 41, 42.")
		if strings.Count(question, "state: closed") != 1 || len(question) > 600 {
			t.Errorf("the question is:\n%s", question)
		}
	})

	t.Run("the writes of a cancelled flow are named by the next result", func(t *testing.T) {
		session := agent.Home.Serve(t, lab.Yes)
		ctx, cancel := context.WithCancel(t.Context())
		a.HandleFunc("PATCH /orders/5", func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		if _, err := session.Try(ctx, "web_flow", closeFirst(20)); err == nil {
			t.Fatal("the flow ended by itself")
		}
		sent, _, _ := strings.Cut(session.Call(t, "web_replay", get("/api/users/1")).OK(t).Text, "[200]")
		lab.Contains(t, sent, "/orders/1", "/orders/2", "/orders/3", "/orders/4", "/orders/5")
		lab.Lacks(t, sent, "/orders/6")
		a.Saw(t, "PATCH /orders/6", 0)
	})
}
