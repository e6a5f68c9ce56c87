<?php
// A PostfixAdmin that looks no name up.
$CONF['database_type'] = 'mysqli';
$CONF['database_host'] = '127.0.0.1';
$CONF['database_user'] = getenv('APP_USER');
$CONF['database_password'] = getenv('APP_PASSWORD');
$CONF['database_name'] = 'desk';
$CONF['encrypt'] = 'cleartext';
$CONF['emailcheck_resolve_domain'] = 'NO';
$CONF['page_size'] = '25';
