<?php
// A WordPress that calls nobody, and does nothing by itself.
define('DB_HOST', '127.0.0.1');
define('DB_NAME', 'desk');
define('DB_USER', getenv('APP_USER'));
define('DB_PASSWORD', getenv('APP_PASSWORD'));
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('APP_ORIGIN'));
define('WP_SITEURL', getenv('APP_ORIGIN'));
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
