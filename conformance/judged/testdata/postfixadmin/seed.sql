use desk;
insert into domain (domain, description, transport) values ('example.org', 'Help desk', 'virtual');
insert into mailbox (username, password, name, maildir, local_part, domain, email_other)
select concat('user', lpad(seq, 3, 0), '@example.org'), 'secret-12', concat(if(seq % 3, 'Printer fault ', '打印机故障 '), seq),
       concat('user', seq, '/'), concat('user', lpad(seq, 3, 0)), 'example.org', concat('SN-', seq * 37, '@example.org')
from seq_1_to_120;
insert into alias (address, goto, domain) select username, username, domain from mailbox;
insert into alias (address, goto, domain) values ('desk@example.org', 'user001@example.org', 'example.org');
