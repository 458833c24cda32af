manifest = jsondecode(fileread('manifest.json'));
classes = {'negative', 'positive', 'surprise'};
file = fopen('predictions.csv', 'w');
fprintf(file, 'video,onset,offset,label\n');
for k = 1:numel(manifest.videos)
    for onset = [10, 40]  % your system's events go here, any number of them
        label = classes{randi(numel(classes))};
        fprintf(file, '"%s",%d,%d,%s\n', manifest.videos(k).id, onset, onset + 14, label);
    end
end
fclose(file);
