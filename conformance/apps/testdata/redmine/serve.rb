# Serves Redmine with 120 issues, from the copy of its database that DATABASE_URL names. Attachments go into APP_DIR.
# Redmine's bundle leaves the web server out.
$LOAD_PATH.concat(Dir['/usr/{share/rubygems-integration/*,lib/ruby/gems/*}/gems/webrick-*/lib'])
require 'webrick'

Rails.logger.level = :fatal
Attachment.storage_path = ENV['APP_DIR']
Setting.login_required = '1'
Setting.notified_events = []

admin = User.find_by!(login: ENV['APP_USER'])
admin.update!(password: ENV['APP_PASSWORD'], password_confirmation: ENV['APP_PASSWORD'], must_change_passwd: false, language: 'en')
User.current = admin

ActiveRecord::Base.transaction do
  serial = IssueCustomField.create!(name: 'Serial number', field_format: 'string', is_for_all: true, trackers: Tracker.all)
  project = Project.create!(name: 'Help desk', identifier: 'desk', trackers: Tracker.all, enabled_module_names: ['issue_tracking'])
  (1..120).each do |n|
    issue = Issue.create!(
      project: project, author: admin, tracker: Tracker.sorted[n % 2], priority: IssuePriority.active[n % 3], is_private: (n % 7).zero?,
      subject: (n % 3).zero? ? "打印机故障 #{n}" : "Printer fault #{n}", description: "Line one of #{n}\r\n第二行 & \"more\"",
      start_date: Date.new(2024, 1, 1) + n, done_ratio: n % 10 * 10, custom_field_values: { serial.id => "SN-#{n * 37}" }
    )
    next unless [7, 42].include?(n)

    Attachment.create!(container: issue, author: admin, filename: "log-#{n}.txt", file: StringIO.new("日志 of #{n}\n"))
  end
end

trap("INT") { exit! }
Rack::Handler::WEBrick.run(Rails.application, Host: '127.0.0.1', Port: ENV['PORT'], AccessLog: [], Logger: WEBrick::Log.new(File::NULL))
