<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

/**
 * English.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$string['address'] = 'Address of groupgrade';
$string['address_desc'] = 'Saving an address switches on web services and the REST protocol, adds groupgrade as an external tool, and makes a user, a role and a token for it. With that token it can read quizzes, assignments and grades in every course, and grade in the name of their teachers. You are then shown a connection code, once. Saving an empty address ends the token. For a new code, do that and then save the address again.';
$string['connected'] = 'One step is left. On groupgrade\'s server, run <strong>groupgrade platform connect</strong> and paste this code. Keep it as secret as a password.';
$string['gradeingroups'] = 'Grade in groups';
$string['groupgrade:actforgraders'] = 'Read and grade students\' work in the name of their graders';
$string['linkhidden'] = 'You cannot open this course\'s "groupgrade" activity, through which the tool is launched. A teacher can make it available to you.';
$string['maynotgrade'] = 'Only those who are enrolled in the course and may grade this activity can do that.';
$string['notconnected'] = 'This site is not connected to groupgrade. An administrator can enter its address in the plugin\'s settings.';
$string['outofreach'] = 'This student is not among those whom the grader may grade.';
$string['pluginname'] = 'groupgrade';
$string['privacy:metadata'] = 'When a teacher grades a quiz or an assignment in groupgrade, its students\' work is sent there. Requests to export or erase it are answered on groupgrade\'s server.';
$string['privacy:metadata:email'] = 'The email address, to match students with the rows of uploaded files.';
$string['privacy:metadata:fullname'] = 'The name, to show to graders.';
$string['privacy:metadata:grades'] = 'Marks, grades and comments, so that none is replaced unasked.';
$string['privacy:metadata:responses'] = 'Written answers and the names of their files, to be graded.';
$string['privacy:metadata:userid'] = 'The user ID, to bring grades back to the right person.';
$string['role_desc'] = 'For the user with which groupgrade calls Moodle. Give it to nobody else.';
$string['tool_desc'] = 'Grade short free-text answers in groups.';
