<?php
// A phpMyAdmin that calls nobody.
$cfg['blowfish_secret'] = str_repeat('for-test', 4);
$cfg['Servers'][1]['host'] = '127.0.0.1';
$cfg['LoginCookieValidity'] = 86400;
$cfg['VersionCheck'] = false;
$cfg['SendErrorReports'] = 'never';
