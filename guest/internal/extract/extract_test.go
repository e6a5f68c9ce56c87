package extract_test

import (
	"strconv"
	"strings"
	"testing"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/page"
	"airlock/guest/internal/tree"
)

func parse(t *testing.T, source, address string) *extract.Page {
	t.Helper()
	parsed, err := page.FromHTML(source, "https://app.test"+address)
	if err != nil {
		t.Fatal(err)
	}
	return &extract.Page{Page: parsed}
}

func text(items []*tree.Value) string {
	return strings.ReplaceAll(strings.ReplaceAll(tree.List(items).String(), "https://app.test", ""), `"`, "'")
}

const menu = `<div id="top-menu"><ul><li><a href=/a>A long entry of the menu</a><li><a href=/b>Another long entry of the menu</a></ul></div>`

func TestRowsAreTheMainTableOrList(t *testing.T) {
	for source, want := range map[string]string{
		`<table><tr><th>No.<th>名称 ▲<tr><td>1<td><a href="7/edit">张<b>伟</b></a></table>`: `[{'No.':'1','名称':'张伟','link':'/l/7/edit'}]`,
		`<table><thead><tr><th><input type=checkbox title=All><th>Done<th><span>2</span> <a href=?o=1>Due</a></thead>
			<tr><td><input type=checkbox name="ids[]" value=9><td><img alt=Yes><td><input value=May><tfoot><tr><td>Sum<td>1<td>2</table>`: `[{'ids':'9','Done':'Yes','Due':'May'}]`,
		`<table><tr><th rowspan=2>Team<th colspan=2>2024<tr><th>Q1<th>Q2<tr><td rowspan=2>a<td>1<td>2<tr><td>3<td><tr><td colspan=3>More</table>`: `[{'Team':'a','2024 Q1':'1','2024 Q2':'2'},{'Team':'a','2024 Q1':'3','2024 Q2':''}]`,
		`<table><tr><td>logo<td><table><tr class=head><td>A<td>A<tr><td>1<td>2</table></table>`:                                                   `[{'A':'1','A 2':'2'}]`,
		`<div><table><tr><th>A<th>B</table></div><div><table><tr><td>1<td>2</table></div>`:                                                        `[{'A':'1','B':'2'}]`,
		`<h2>May</h2><table><tr><th>A<tr><td>1</table><h2>June</h2><table><tr><th>A<tr><td>2</table>`:                                             `[{'A':'1'},{'A':'2'}]`,
		`<div role=grid><div role=row><i role=columnheader>A</i></div><div role=row><i role=gridcell>1</i></div></div>`:                           `[{'A':'1'}]`,
		`<table><tr><th>A<th><tr><td>1<td><a href=/delete/1>x</a> <a href=#>y</a> <a href=/show/1>z</a></table>`:                                  `[{'A':'1','column 2':'x y z','link':'/show/1'}]`,
		`<table><tr><th>A<th>B<tr><td colspan=2>No data</table><ul><li>A hint<li>Another hint</ul>`:                                               `[]`,
		strings.Repeat(`<div class=row><div class=col><a href=/1>a</a></div><div class=col><a href=/2>b</a></div></div>`, 2):                      `[{'text':'a','link':'/1'},{'text':'b','link':'/2'},{'text':'a','link':'/1'},{'text':'b','link':'/2'}]`,
		`<p>Nothing found.`: `[]`,
		`<a class=skip href=#menu>To the menu</a><a class=skip href=#search>To the search</a>`:                                                                   `[]`,
		`<table><tr><th>No.<th>A<tr><th><th>B<tr><td><a href=/1>1</a><td>a<tr><td><td>b<tr><td>2<td>c<tr><td><td>d</table>`:                                      `[{'No.':'1','A':'a','B':'b','link':'/1'},{'No.':'2','A':'c','B':'d'}]`,
		`<table><tr><th rowspan=2>No.<th>A<tr><th>B<tr><td rowspan=2>1<td>a<tr><td>b</table>`:                                                                    `[{'No.':'1','A':'a','B':'b'}]`,
		`<table><tr><th>Day<th>Rain<tr><th><th>mm<tr><td>1<td>3<tr><td>2<td>4</table>`:                                                                           `[{'Day':'1','Rain mm':'3'},{'Day':'2','Rain mm':'4'}]`,
		`<table><tr><th>A<th>B<tr><td><form><input value=1> Wait</form><p>1</p><td><form><input value=2><i role=status class=spinner>Wait</i></form> kg</table>`: `[{'A':'1','B':'2\nkg'}]`,
		`<ul><li><a href=/1>One</a> <span class=price>$1</span><li><a href=/2>Two</a></ul>`:                                                                      `[{'text':'One $1','price':'$1','link':'/1'},{'text':'Two','link':'/2'}]`,
		`<div class="card odd"><h3>One</h3>a</div><div class="card even"><h3>Two</h3>b</div>`:                                                                    `[{'text':'One\na','title':'One'},{'text':'Two\nb','title':'Two'}]`,
		`<dl><dt><a href=/1>One</a><dd>first<dt><a href=/2>Two</a><dd>second</dl>`:                                                                               `[{'text':'One\nfirst','link':'/1'},{'text':'Two\nsecond','link':'/2'}]`,
		`<div class="layout with-sidebar"><table><tr><th>A<tr hidden><td>1<script>x</script></table></div>`:                                                      `[{'A':'1'}]`,
		`<table><tr><th>Name<td>Ann<tr><th>Age<td>7</table><table><tr><td>a<td>b<td>c<tr><td>d<td>e<td></table>`:                                                 `[{'column 1':'a','column 2':'b','column 3':'c'},{'column 1':'d','column 2':'e'}]`,
	} {
		if got := text(parse(t, menu+source, "/l/").Rows("").Items); got != want {
			t.Errorf("%s\ngives %s\n want %s", source, got, want)
		}
	}
}

func TestAListIsFoundInABoxThatIsNamedLikeAMenu(t *testing.T) {
	for row, want := range map[string]int{
		`<li><a href=/1>Device</a> was moved to the second floor by Ann`: 20,
		`<li><a href=/1>The second page of devices, by their names</a>`:  0,
	} {
		if got := parse(t, `<div class=pager-body><ul>`+strings.Repeat(row, 20), "/").Rows("").Items; len(got) != want {
			t.Errorf("%s gives %d rows, want %d", row, len(got), want)
		}
	}
}

func TestALastPageOfOneRowIsReadFromTheSameList(t *testing.T) {
	const tips = `<div><ol><li>Tip a<li>Tip b</ol></div>`
	layout := parse(t, tips+`<ul><li><a href=/1>The first record</a><li><a href=/2>The second record</a></ul>`, "/").Rows("").Layout
	if got := text(parse(t, tips+`<ul><li><a href=/3>Third</a></ul>`, "/").Rows(layout).Items); got != `[{'text':'Third','link':'/3'}]` {
		t.Errorf("got %s", got)
	}
}

func TestFieldsAreLabelsWithTheirValues(t *testing.T) {
	for source, want := range map[string]string{
		`<label for=t>Title:</label><input id=t value=T102><label>State <select><option>Open<option value=2 selected>Closed</select></label>
			<input type=checkbox id=p checked><label for=p>Private</label><input type=hidden name=v value=3><input type=password name=pw value=x>`: `{'Title':'T102','State':'Closed','Private':true}`,
		`<table><tr><td>Size<td><label><input type=radio name=s>S</label><label><input type=radio name=s checked>M</label>
			<tr><th>Tags<td><select multiple><option selected>a<option>b<option selected>c</select><tr><th>Note<td><textarea>a` + "\n" + `b</textarea></table>`: `{'Size':'M','Tags':['a','c'],'Note':'a\nb'}`,
		`<dl><dt>Owner<dd>Ann<dd>Bo<dt>Empty<dd></dl><table><tr><td>单号：<td>7<td>金额：<td>9</table>`:                          `{'Owner':'Ann\nBo','Empty':'','单号':'7','金额':'9'}`,
		`<div><div class=label>Status:</div><div class=value>New</div></div><p><b>Due:</b> 1 <i>May</i><br><b>By:</b> Cy`:  `{'Status':'New','Due':'1 May','By':'Cy'}`,
		`<ul><li>Room: 4 B<li>A sentence that is long and goes on: no label</ul><p><span class=label>New</span> thing`:     `{'Room':'4 B'}`,
		`<form hidden><label>A <input value=2></label><label>B <input value=3></label></form><p><b>A:</b> 1<p><b>A:</b> 4`: `{'A':'1','A 2':'4','B':'3'}`,
		`<p><b>Story</b></p><div>Long<p>ago</div><span id=note_toolbar><textarea name=note>x</textarea></span>`:            `{'Story':'Long\nago','note':'x'}`,
		`<form><table><tr><th><label for=e>Email</label><td><input id=e value=x></table></form>`:                           `{'Email':'x'}`,
		`<div class="modal"><label>A <input value=2></label></div><p><b>A:</b> 1`:                                          `{'A':'1'}`,
		`<p><strong>Description</strong></p><table><tr><th>Date<th>Who<tr><td>1<td>2</table>`:                              `{}`,
	} {
		item, whole := parse(t, menu+source, "/").Fields(nil)
		if got := text([]*tree.Value{item}); got != "["+want+"]" || !whole {
			t.Errorf("%s\ngives %s\n want %s", source, got, want)
		}
	}
}

func TestTheNextPageIsFoundInAnyLanguage(t *testing.T) {
	for source, want := range map[string]string{
		`<link rel=next href="?after=x">`:                                                                    "/l?after=x",
		`<p><a href=?p=1>1</a> <span>2</span> <a href=?p=3>3</a> <a href=?p=4>4</a>`:                         "/l?p=3",
		`<ul><li><a href=?p=1>1</a><li class=active><a href=#>2</a><li><a href=/l/page/3>3</a></ul>`:         "/l/page/3",
		`<a href=?p=1>[1]</a> <a href=?p=2>[2]</a> <a href=?p=3>[3]</a>`:                                     "/l?p=3",
		`<a href=?p=1>1</a> | 2 | <a href=?p=3>3</a>`:                                                        "/l?p=3",
		`<a href=?p=1>上一页</a><a href=?p=3>下一页 &gt;</a>`:                                                      "/l?p=3",
		`<a href=?p=3 class=pageNext>ቀጣይ</a>`:                                                                "/l?p=3",
		`<a rel=next href=?p=3 data-method=post>Next</a>`:                                                    "script",
		`<a href="?p=3&nonce=9f86d081">Next</a>`:                                                             "script",
		`<a href=?p=3>›</a><a href=?p=9>»</a>`:                                                               "/l?p=3",
		`<a href=?p=1>1</a> <b>2</b> <span>Next</span>`:                                                      "",
		`<li class=disabled><a href=?p=3>Next</a><li><a href="#">Next</a>`:                                   "",
		`<body class=sidebar-disabled><div class=editing-disabled><p>List<p><a rel=next href=?p=3>Older</a>`: "/l?p=3",
		`<a class="btn disabled:opacity-50" href=?p=3>Next</a>`:                                              "/l?p=3",
		`<button class="aria-disabled:hidden">Next</button>`:                                                 "script",
		`<button disabled>Next</button> <a class=is-disabled href=?p=3>›</a>`:                                "",
		`<a href=?p=2>Next</a> <a href=/wizard>Next</a>`:                                                     "",
		`<table><tr><th>A<th>B<tr><td>1<td><a href=?id=2>2</a> <a href=?id=3>Next</a></table>`:               "",
		`<input type=button value=→ onclick=move()>`:                                                         "",
		`<div class=pager><button>›</button></div>`:                                                          "script",
		`<a href="javascript:go(3)">下一页</a>`:                                                                 "script",
		`<form><b>2</b> <button name=p value=3>3</button></form>`:                                            "script",
	} {
		pager := parse(t, source, "/l?p=2").Pager()
		got := strings.TrimPrefix(pager.Next, "https://app.test")
		if pager.Scripted {
			got = "script"
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", source, got, want)
		}
	}
}

func TestARecordWithOnlyANameIsNoPartOfTheHead(t *testing.T) {
	page := parse(t, `<table><thead><tr><th>User<th>Mail<tbody><tr><th>ann<td><tr><th>bob<td>b@x`, "/l")
	if got := len(page.Rows("").Items); got != 2 {
		t.Errorf("%d rows, want 2", got)
	}
}

func TestSignsOfMoreRows(t *testing.T) {
	const table = `<table><tr><th>A<tr><td>a<tr><td>b`
	for rest, want := range map[string]string{
		`</table>Showing <b>1</b> to <b>2</b> of 1,200 entries`:                       "1200",
		`</table><span>(3-4/60)</span>`:                                               "60",
		`</table><p>Rows 0 - 1 (120 total, in 0.05 s)`:                                "120",
		`</table><p>2 of 9`:                                                           "9",
		`</table><p>共 200 条`:                                                          "200",
		`</table><p>200 results`:                                                      "200",
		`</table><p class=list-pages><b>1 / 6</b>`:                                    "more",
		`</table><a href=?page=2><i class=fa-arrow></i></a>`:                          "press",
		`</table><a href="?page=2&view=other"><i></i></a><a href=?page=6><i></i></a>`: "",
		`</table><p>Page 1 of 3`:                                                      "more",
		`</table><button>Load 20 more</button>`:                                       "press",
		`<tr><td><button hx-get=/l?p=2>Load more…</button>`:                           "press",
		`</table><select name=page><option>1<option>2</select>`:                       "press",
		`</table><div hx-get=/l?p=2 hx-trigger=revealed></div>`:                       "more",
		`</table><button>Next</button>`:                                               "more",
		`</table><p>50 items per page<p>Total: 250<p>1/2/2024<a href=/about>Learn more</a><button aria-haspopup>More</button>
			<select name=page_size><option>10<option>20</select><select name=priority><option>1<option>2</select>`: "",
	} {
		page, got := parse(t, table+rest, "/l"), ""
		rows := page.Rows("")
		switch pager := page.Pager(); {
		case pager.Total > 0:
			got = strconv.Itoa(pager.Total)
		case pager.Control != nil:
			got = "press"
		case pager.HasMore(1):
			got = "more"
		}
		if got != want || len(rows.Items) != 2 {
			t.Errorf("%s gives %q and %d rows, want %q", rest, got, len(rows.Items), want)
		}
	}
}

func TestARuleSaysItExactly(t *testing.T) {
	page := parse(t, `<meta name=csrf-token content=MARKER><input type=password value=MARKER>
		<ul id=l><li data-id=1 class="a b"><h3>One</h3><a href=x>go</a><li data-id=2><h3>Two</h3><i>Due</i><b>May</b><li><h3>Three</h3></ul>
		<table class=t><tr><th>A<tr><td>1</table>`, "/l/")
	for rule, want := range map[string]string{
		`{"each":"#l > li[data-id]","fields":{"id":"@data-id","name":"h3","to":"a@href"}}`:      `[{'id':'1','name':'One','to':'/l/x'},{'id':'2','name':'Two','to':null}]`,
		`{"each":"li:not(.a):has(> i)","fields":{"due":"i:contains('Due') + b"}}`:               `[{'due':'May'}]`,
		`{"each":"li:last-child h3, li:nth-child(2n+1) ~ [data-id^='2'] h3","fields":{"n":""}}`: `[{'n':'Two'},{'n':'Three'}]`,
		`{"each":"table.t"}`: `[{'A':'1'}]`,
		`{"fields":{"a":"meta@content","b":"input@value","c":"tr:nth-of-type(2) td"}}`: `[{'a':'[redacted]','b':null,'c':'1'}]`,
		`{"each":"li:hover"}`: "", `{"each":"li["}`: "", `{"each":"a,"}`: "", `{"each":"li >"}`: "", `{"row":"li"}`: "", `"table"`: "",
	} {
		written, _ := tree.Parse(rule)
		got := ""
		if compiled, err := extract.NewRule(written); err == nil {
			got = text(page.Apply(compiled))
		}
		if got != want {
			t.Errorf("%s\ngives %s\n want %s", rule, got, want)
		}
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const want = `[{'id':'007','name':'张伟','sum':'1,5'},{'id':'2','name':'a b','sum':''}]`
	for _, source := range []string{
		"id,name,sum\n007,张伟,\"1,5\"\n2,a b,\n",
		"\ufeffid;name;sum\r\n007;张伟;1,5\r\n2;a b\r\n;;\r\n",
		"sep=|\nid|name|sum\n007|张伟|1,5\n2|a b|",
		"id\tname\tsum\r007\t张伟\t1,5\r\r2\ta b\t\r",
		"Report, May\n\n,id, name, sum,,\n,007, 张伟, \"1,5\",,\n,id, name, sum\n,2, a b\n",
		"id;name;sum\n=\"007\";张伟;1,5\n2;a b;",
	} {
		source = strings.Replace(source, "Report, May", `"Report, May"`, 1)
		rows, whole, err := extract.CSV(source, false)
		if got := text(rows.Items); got != want || !whole || err != nil {
			t.Errorf("%q gives %s (%v, %v)", source, got, whole, err)
		}
	}
	for _, cut := range []string{"a,b\n1,2\n3,4", "a,b\n1,2\n3,\"4\n5"} {
		if rows, whole, err := extract.CSV(cut, true); text(rows.Items) != `[{'a':'1','b':'2'}]` || whole || err != nil {
			t.Errorf("%q, cut, gives %s (%v, %v)", cut, text(rows.Items), whole, err)
		}
	}
	if _, _, err := extract.CSV("a,b\n1,\"2\n3,4\n", false); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("an open quote gives %v", err)
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(`<table><tr><th rowspan=3 colspan=2>a<tr><td>1<td rowspan=9><a href=?p=2>2</a><tr></table><label>x<input>`, `tr:not(.a) > td:nth-child(2n)`)
	f.Add("a;b\n\"1\";2", `[a="b"]:has(+ p)`)
	f.Fuzz(func(_ *testing.T, source, css string) {
		_, _, _ = extract.CSV(source, len(css)%2 == 0) // only a panic fails
		parsed, err := page.FromHTML(source, "https://app.test/")
		if err != nil {
			return
		}
		page := extract.Page{Page: parsed}
		page.AsksForSignIn()
		page.HTML(extract.IsSurrounding)
		page.Rows("")
		page.Fields(nil)
		page.Pager()
		page.Messages()
		if rule, err := extract.NewRule(new(tree.Value).With("each", tree.Text(css))); err == nil {
			page.Apply(rule)
		}
	})
}
