use desk;
create table tickets (id int primary key auto_increment, title varchar(80), serial varchar(20), attachment blob);
insert into tickets
select seq, concat(if(seq % 3, 'Printer fault ', '打印机故障 '), seq), concat('SN-', seq * 37),
       if(seq in (7, 42), concat('日志 of ', seq), null)
from seq_1_to_120;
