<?php
// Installs the WordPress in the folder given, with 120 posts, three more in the trash, comments and attachments.
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require $argv[1] . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline', 'There is no network.'));

wp_install('Help desk', getenv('APP_USER'), 'admin@example.org', false, '', getenv('APP_PASSWORD'));
wp_set_current_user(1);
update_option('show_avatars', 0);
update_option('can_compress_scripts', 0);
update_option('default_pingback_flag', 0);
wp_delete_post(1, true);

for ($n = 1; $n <= 123; $n++) {
    $post = wp_insert_post([
        'post_title' => $n % 3 ? "Printer fault $n" : "打印机故障 $n",
        'post_content' => '<p>Serial number SN-' . $n * 37 . "</p>\n<p>第二行 &amp; more</p>",
        'post_status' => 'publish',
        'post_date' => gmdate('Y-m-d H:i:s', strtotime('2024-06-01') - $n * 3600),
    ]);
    add_post_meta($post, '_wp_page_template', 'default');
    if ($n > 120) {
        wp_trash_post($post);
    }
    if ($n <= 4) {
        wp_insert_comment([
            'comment_post_ID' => $post, 'comment_author' => 'Reader', 'comment_content' => "已联系 $n",
            'comment_approved' => $n % 2,
        ]);
    }
    if ($n == 7 || $n == 42) {
        $file = wp_upload_bits("log-$n.txt", null, "日志 of $n\n")['file'];
        wp_insert_attachment(['post_title' => "log-$n", 'post_mime_type' => 'text/plain'], $file, $post);
    }
}
