<?php
// Makes the post for the theme's styles, as the first editor to open would. The installer does not load the theme.
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require $argv[1] . '/wp-load.php';
wp_set_current_user(1);
exit(WP_Theme_JSON_Resolver::get_user_global_styles_post_id() ? 0 : 1);
