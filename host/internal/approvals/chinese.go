package approvals

// chinese has what the window says in Chinese, by its English format.
var chinese = map[string]string{
	"Airlock asks": "Airlock 请你确认",
	"Allow this?":  "是否允许？",
	"No":           "拒绝",
	"Approve":      "批准",

	"Requested through %s. Closing this window means no.": "请求来自 %s。关闭此窗口即为拒绝。",

	" (public)":                        "（公网）",
	" (PRIVATE network address %s)":    "（内网地址 %s）",
	" (only the proxy can resolve it)": "（只有代理能解析）",

	" (not in allowHosts, so not yet looked up)": "（不在 allowHosts 中，尚未解析）",

	// A table of writes.
	"Send this change, as you?":      "以你的身份提交这项更改？",
	"Send these %d changes, as you?": "以你的身份提交这 %d 项更改？",
	"Record":                         "记录",
	"Field":                          "字段",
	"Old":                            "原值",
	"New":                            "新值",
	"Value":                          "值",
	"empty":                          "空",
	"[unchanged text]":               "［未改动的文字］",
	"What else is sent":              "一并发送的其他内容",
	"The question as text":           "问题全文（英文）",
	"Request":                        "请求",
	"Requests":                       "请求",
	"In all":                         "合计",
	"%s: %d different values":        "%s：%d 个不同的值",
	"and %d more fields":             "另有 %d 个字段",
	"Page":                           "页面",
	"Step":                           "操作",
	"The page asked":                 "页面曾询问",
	"listed as %s":                   "列表中名为 %s",
	"File %s":                        "文件 %s",
	"%s\n%d bytes, SHA-256 %s":       "%s\n%d 字节，SHA-256 %s",
	"%s, in the URL":                 "%s（网址参数）",
	"%s, a header":                   "%s（请求头）",
	"%s, unchanged":                  "%s（不变）",
	"Note: %s.":                      "注意：%s。",

	"Left out, so the site may empty: %s":                   "未包含以下字段，网站可能会将其清空：%s",
	"%d of them were sent before, and would be done twice.": "其中 %d 项已发送过，将被重复执行。",

	"They come from a list that is incomplete, so other records may match too.": "来源列表不完整，可能还有其他记录符合条件。",

	"Give this file to the page on %s? The site can then read it.": "把此文件交给 %s 的页面？该网站随后即可读取它。",

	// A write's notes.
	"this very request was sent before, ":                          "同一请求此前已发送过：",
	"this looks like a plain link, but counts as a write because ": "它看似普通链接，但被视为写操作，因为",
	"it tells the site to take it for another method":              "它要求网站按另一种方法处理",
	"it is a GraphQL mutation":                                     "它是 GraphQL mutation",
	"its address names a change":                                   "其地址表明会做更改",
	"the page asked for confirmation first":                        "页面先要求了确认",
	"the control that sends it names a change":                     "发出它的控件表明会做更改",
	"it carries a token with which the site guards its changes":    "它带有网站用来保护更改的令牌",
	"it is known to have changed something before":                 "已知它曾做过更改",

	"the page tried this before and was held back, and now tries again by itself": "页面此前的尝试已被拦下，现在它自行重试",

	"no record was read at this address. If there is one, its other fields are unknown, and " +
		"the site may empty them": "" +
		"未能从此地址读到记录。若记录存在，其余字段未知，网站可能会将其清空",
	"this message is not text, so only the step that caused it and its words can be shown": "" +
		"此消息不是文本，只能显示引发它的操作和其中的文字",
	"it has a body that cannot be shown, most likely the file that you gave to this page": "" +
		"请求正文无法显示，很可能是你交给此页面的文件",

	// A fetch.
	"Allow this fetch?":    "允许这次抓取？",
	"through the proxy %s": "经由代理 %s",

	"It asks for private access to %s%s, for this call only.":     "它请求访问内网的 %s%s，仅限本次调用。",
	"Let text from your signed-in %s leave in a public fetch?":    "允许你已登录的 %s 中的文字随公网抓取发出？",
	`It holds "%s", perhaps encoded, which the agent read there.`: "其中含有智能体在那里读到的“%s”（可能经过编码）。",

	"It would connect directly, without the proxy that you have set, for this call only.": "" +
		"它将绕过你设置的代理直接连接，仅限本次调用。",
	"It would go through %s%s, a proxy that you have not set up, for this call only.": "" +
		"它将经由 %s%s，这不是你设置的代理，仅限本次调用。",
	"Run the scripts of %s, and of the sites that it loads or goes on to?": "" +
		"运行 %s 及其加载或跳转到的网站的脚本？",
	"They run in a throw-away browser that has none of your sign-ins. A yes covers %s until Airlock stops.": "" +
		"脚本在一次性浏览器中运行，不带你的任何登录状态。批准后，在 Airlock 退出前对 %s 一直有效。",

	"Connect directly, without your system's proxy script?":      "不使用系统的代理脚本，直接连接？",
	"%s cannot be loaded, which is normal away from the office.": "无法加载 %s。不在办公网络时这很正常。",
	"A yes lasts until the script loads, or Airlock stops.":      "批准后一直有效，直到脚本加载成功或 Airlock 退出。",

	// A flow.
	"a job of %d records on %s":                      "共 %d 条记录、位于 %s 的任务",
	"a job of one record on %s":                      "只有一条记录、位于 %s 的任务",
	"Do %s%s in your signed-in browser?":             "在你已登录的浏览器中执行%s%s？",
	"Go on with %s%s? It needs a further write.":     "继续执行%s%s？它还需要一次写操作。",
	"Do this job, as you? Records: %d":               "以你的身份执行此任务？共 %d 条记录",
	"Go on with this job? It needs a further write.": "继续此任务？它还需要一次写操作。",
	"The first record sends:":                        "第一条记录将发送：",
	"All records have %s":                            "所有记录都有 %s",
	"It was sent before, %s.":                        "此前已发送过：%s。",
	"The flow has read from %s.":                     "此流程已从 %s 读取数据。",

	"Go on with %s%s? Each form is filled in differently.":     "继续执行%s%s？各表单预填的内容不同。",
	"Go on with this job? Each form is filled in differently.": "继续此任务？各表单预填的内容不同。",
	"%s was %s for the record that you approved, and is %s for the next.": "" +
		"%s 在你已批准的记录中是 %s，在下一条记录中是 %s。",
	"WARNING: after a yes, each record sends whatever its own form is filled in with, and " +
		"you are not shown that. Say no if this makes something new, such as a payment.": "" +
		"警告：批准后，每条记录都会发送其表单中预填的内容，且不再向你显示。如果这会新建内容（例如付款），请拒绝。",

	"For each record, Airlock opens %s and takes these steps:":    "对每条记录，Airlock 会打开 %s 并执行以下步骤：",
	"Its later steps may send more such messages on that socket.": "后续步骤可能在该连接上发送更多此类消息。",

	"WARNING: %d of them were sent before, and would be done twice.": "" +
		"警告：其中 %d 条已发送过，将被重复执行。",
	"WARNING: they come from a list that is incomplete, so other records may match too.": "" +
		"警告：来源列表不完整，可能还有其他记录符合条件。",
	"The others may send only the same, with their own values, id and unchanged " +
		"fields. Anything else stops the job.": "" +
		"其余记录只能发送同样的请求，各带自己的值、id 和未改动的字段。出现任何其他请求，任务即停止。",
	"Read this file for a flow on %s? The agent and the flow's sites can then learn what it holds.": "" +
		"为 %s 上的流程读取此文件？智能体和流程涉及的网站随后即可得知其内容。",
	"Let a saved flow of %s also work on %s, signed in? It can carry what it reads from one to the " +
		"other. Writes still need your approval.": "" +
		"允许 %s 已保存的流程也以登录状态操作 %s？它可以把从一处读到的内容带到另一处。写操作仍需你批准。",

	// A site.
	"It may also call %s for that site.":         "它还可以为该网站调用 %s。",
	"   made out to %.200q by %.200q, until %s.": "   颁发给 %.200q，颁发者 %.200q，有效期至 %s。",
	"   No page was seen to send it.":            "   未见任何页面发送过它。",
	"   The playbook describes it as %s.":        "   playbook 对它的描述是 %s。",
	"   So far it covers %s.":                    "   目前它涵盖 %s。",
	"   A page sent %s, with:":                   "   某页面发送过 %s，内容为：",
	"   and %d more.":                            "   另有 %d 项。",

	"Let the agent use %s in Airlock's browser, as whoever is signed in there?": "" +
		"允许智能体在 Airlock 的浏览器中，以已登录者的身份使用 %s？",
	"Signing in may go through %s, which the agent cannot read.": "" +
		"登录可能经过 %s，智能体无法读取它。",
	"It can read all that you can until you revoke this. Each write asks you again.": "" +
		"在你撤销之前，你能读到的内容它都能读到。每次写操作都会再次询问你。",
	"Trust the certificate that it shows now, for this origin alone? " +
		"Nobody vouches for it, so compare its fingerprint with the server's own.": "" +
		"是否仅对此源信任它现在出示的证书？没有任何机构为其担保，请与服务器上的指纹核对。",
	"Do these only read? If you agree, they are sent with any values and without asking you.": "" +
		"以下请求是否只读？若你同意，它们可带任意值发送，且不再询问你。",
	"A * stands for any text, so it covers every operation at that address whose name " +
		"fits, also those that no page has sent yet.": "" +
		"* 代表任意文字，因此涵盖该地址上名称相符的所有操作，包括尚无页面发送过的。",
	"Never covered: a request whose name goes on to say a change, such as delete or save, " +
		"a GraphQL mutation, or a file. `airlock site authorize %s --withdraw ID` ends one.": "" +
		"始终不涵盖：名称表明会做更改（如 delete、save）的请求、GraphQL mutation 和文件。" +
		"可用 `airlock site authorize %s --withdraw ID` 撤回。",
	"   WARNING: its name suggests that it changes something.": "" +
		"   警告：其名称表明它会做更改。",
	"   WARNING: it leaves open what is done, so it may cover operations that write.": "" +
		"   警告：它未限定具体操作，可能涵盖写操作。",
	"Let the agent send %s%s with any values, from now on and without asking you?": "" +
		"允许智能体今后以任意值发送 %s%s，且不再询问你？",
}
